import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synvec.errors import SynvecError

WORDS = ["the", "dog", "does", "n't", "bark", ".", "barking", "cat", "new york"]


def assert_same_ranking(ours, theirs):
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    assert dict(ours) == pytest.approx(dict(theirs), abs=1e-6)


def test_similarities_analogies_and_neighbours_equal_gensims(vectors_of):
    vectors = vectors_of(WORDS)
    keyed, point = vectors.to_gensim(), np.float32([3, -1, 0, 2])
    assert vectors.similarity("Dog", "cat") == pytest.approx(keyed.similarity("dog", "cat"))
    assert vectors.similarity("dog", 2 * vectors["dog"]) == pytest.approx(1)
    answers = keyed.most_similar(["bark", "cat"], ["dog"], topn=5)
    assert_same_ranking(vectors.analogy("Dog", "bark", "cat", 5), answers)
    assert_same_ranking(vectors.neighbors(point, 3), keyed.similar_by_vector(point, 3))
    assert vectors.neighbors([0, 0, 0, 0]) == []
    with pytest.raises(KeyError, match="zebra"):
        vectors.analogy("dog", "bark", "zebra")


@pytest.mark.parametrize("query", [[1, 2], [1, 2, 3, np.nan], None, WORDS[:4], np.ones((1, 4))])
def test_a_query_that_is_no_vector_of_this_width_is_refused(vectors_of, query):
    with pytest.raises(SynvecError, match="Expected a word, or 4 finite numbers"):
        vectors_of(WORDS).neighbors(query)


def plain_mean(vectors, tokens):
    rows = [vectors[t] for t in tokens if t in vectors or (vectors.subwords and vectors[t].any())]
    return np.mean(rows, axis=0) if rows else np.zeros(vectors.dim)


@given(st.lists(st.lists(st.sampled_from([*WORDS, "Dog", "barked", "zzz", ""]), max_size=5)))
def test_a_text_is_the_mean_of_the_words_that_have_a_vector(vectors_of, with_subwords, texts):
    for vectors in (vectors_of(WORDS), with_subwords(WORDS)):
        embedded = vectors.embed(iter(texts))
        assert (embedded.shape, embedded.dtype) == ((len(texts), 4), np.float32)
        for row, tokens in zip(embedded, texts, strict=True):
            np.testing.assert_allclose(row, plain_mean(vectors, tokens), atol=1e-6)


def test_strings_are_split_as_prose_and_keep_their_order_across_batches(vectors_of):
    vectors = vectors_of(WORDS)
    embedded = vectors.embed(pd.Series(["The dog doesn’t bark.", "", "cat\nzebra"] * 400))
    expected = vectors.embed([WORDS[:6], [], ["cat"]] * 400)
    np.testing.assert_allclose(embedded, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("one text", "several texts"),
        (pd.DataFrame({"text": ["dog"]}), "one column"),
        (pd.Series(["dog", None]), "position 1 is neither"),
        ([b"dog"], "position 0 is neither"),
        ([["dog"], [1, 2]], "position 1 is neither"),
        ([{"text": "dog"}], "position 0 is neither"),
    ],
)
def test_what_is_no_collection_of_texts_is_named(vectors_of, texts, message):
    with pytest.raises(SynvecError, match=message):
        vectors_of(WORDS).embed(texts)
