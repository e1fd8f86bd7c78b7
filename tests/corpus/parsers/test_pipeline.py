from itertools import chain

from hypothesis import given
from hypothesis import strategies as st

from synvec.corpus.parsers.pipeline import batches_by_length


@given(st.lists(st.integers(1, 50)), st.integers(1, 120))
def test_batches_hold_each_sentence_once_and_fit_with_their_padding(lengths, batch_words):
    batches = list(batches_by_length(lengths, batch_words))
    assert sorted(chain(*batches)) == list(range(len(lengths)))
    assert [lengths[place] for place in chain(*batches)] == sorted(lengths)
    for batch in batches:
        assert len(batch) == 1 or len(batch) * max(lengths[p] for p in batch) <= batch_words


def test_short_sentences_share_a_batch_and_a_long_one_is_alone():
    assert list(batches_by_length([5, 90, 4, 5], 100)) == [[2, 0, 3], [1]]
