import numpy as np
import pytest
from scipy.stats import chisquare

from synvec.kernels import sampling


def test_negatives_follow_their_weights():
    weights = 1 / np.arange(1.0, 41)
    aliases = sampling.alias_table(weights)
    targets = sampling.with_negatives(np.arange(50_000, dtype=np.int32), 4, aliases, 7)
    assert (targets[:, 0] == np.arange(50_000)).all()
    seen = np.bincount(targets[:, 1:].ravel(), minlength=40)
    assert chisquare(seen, seen.sum() * weights / weights.sum()).pvalue > 0.001


def test_a_word_without_weight_is_never_drawn():
    aliases = sampling.alias_table(np.array([0.0, 3.0, 0.0, 1.0]))
    assert set(sampling.with_negatives(np.ones(5000, np.int32), 2, aliases, 1).ravel()) == {1, 3}


def test_subsampling_keeps_each_word_with_its_probability():
    tokens = np.tile(np.array([0, 1, 2, -1], np.int32), 20_000)
    kept = sampling.subsample(tokens, np.array([0.25, 1, 0], np.float32), 3).reshape(-1, 4)
    assert (kept >= 0).mean(axis=0) == pytest.approx([0.25, 1, 0, 0], abs=0.01)
    assert set(kept[:, 0]) == {-1, 0}
