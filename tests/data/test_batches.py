from collections import Counter

import numpy as np
import pytest
import torch

from synvec.data.bags import keep_probabilities
from synvec.errors import SynvecError
from tests.support import prepared, text_corpus


def as_lists(batches):
    return [[torch.as_tensor(x).tolist() for x in batch[:5]] for batch in batches]


def sentences_of(batches):
    return [
        tuple(words[mask].tolist())
        for batch in batches
        for words, mask in zip(batch.rows[batch.ordered], batch.mask, strict=True)
    ]


@pytest.mark.parametrize("model", ["sgns", "glove", "won"])
def test_batches_depend_on_the_step_and_the_seed_alone(tmp_path, model):
    def batches(seed, first_step=0, threads=1):
        overrides = f"model={model}", "model.subsample=0.01", f"seed={seed}", f"threads={threads}"
        return as_lists(prepared(tmp_path, *overrides).data.batches(range(first_step, 64)))

    whole = batches(seed=0)
    for step in (3, len(whole) // 2, len(whole) - 1):
        assert batches(seed=0, first_step=step, threads=4) == whole[step:]
    assert batches(seed=1) != whole


@pytest.mark.parametrize(
    ("model", "examples"),
    [
        ("gsg", lambda b: zip(b.targets[b.owners, 0].tolist(), b.contexts.tolist(), strict=True)),
        ("glove", lambda b: zip(b.words.tolist(), b.contexts.tolist(), strict=True)),
        ("won", lambda b: sentences_of([b])),
    ],
)
def test_ranks_share_out_the_data_in_equally_many_steps(tmp_path, model, examples):
    one, three = (prepared(tmp_path, f"model={model}", f"trainer.devices={n}").data for n in (1, 3))
    ranks = [list(three.batches(rank=rank)) for rank in range(3)]
    assert [len(batches) for batches in ranks] == [three.total_steps] * 3
    shared_out = Counter(x for batches in ranks for batch in batches for x in examples(batch))
    assert shared_out == Counter(x for batch in one.batches() for x in examples(batch))


def test_a_span_of_bags_has_the_same_negatives(tmp_path):
    negatives = prepared(tmp_path, "model.negative_span=3").data.batch(0, 0).targets[:30, 1:]
    changes = (negatives[1:] != negatives[:-1]).any(dim=1).nonzero().flatten() + 1
    assert changes.tolist() == list(range(3, 30, 3))


def test_independent_negatives_make_each_pair_a_bag(tmp_path):
    shared, single = (
        prepared(tmp_path, f"model.independent_negatives={flag}").data.batch(0, 0)
        for flag in (False, True)
    )
    assert torch.equal(single.contexts, shared.contexts)
    assert torch.equal(single.targets[:, 0], shared.targets[shared.owners, 0])


def test_the_probability_of_being_kept_is_word2vecs():
    assert keep_probabilities(np.array([9000, 999, 1]), 0.01)[[0, 2]] == pytest.approx(
        [0.11652, 1], 1e-3
    )


def test_sentences_are_shuffled_held_out_and_counted(tmp_path):
    lines = [" ".join(f"w{n}-{i}" for i in range(1 + n % 9)) for n in range(450)]
    corpus = text_corpus(tmp_path, "\n".join(lines))
    overrides = "model=won", "model.epochs=1", "data.max_length=8", "data.held_out=10"
    data = prepared(tmp_path, *corpus, *overrides).data
    batches = list(data.batches())
    train, validation = (
        [" ".join(data.vocabulary.words[row] for row in rows) for rows in sentences_of(part)]
        for part in (batches, data.validation_batches())
    )
    test = [" ".join(words) for words in data.test_sentences()]
    assert (len(validation), len(test), data.facts["too_long"]) == (10, 10, 50)
    assert sorted(train + validation + test) == sorted(x for x in lines if 0 < x.count(" ") < 8)
    in_place = torch.cat([(b.shuffled == b.ordered)[b.mask] for b in batches])
    assert in_place.float().mean() == pytest.approx(1 / 5, abs=0.04)


def test_too_few_sentences_are_refused(tmp_path):
    with pytest.raises(SynvecError, match="Only 2 sentences"):
        prepared(tmp_path, "model=won", *text_corpus(tmp_path, "a b\nc d"))
