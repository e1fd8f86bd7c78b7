import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata, spearmanr

from synvec.tasks import bootstrap
from synvec.tasks.bootstrap import (
    centred_ranks,
    ratio_interval,
    resampled_scores,
    spearman_interval,
)
from synvec.tasks.result import Tally


def plain_interval(statistic, size):
    draws = np.random.default_rng(1).integers(size, size=(1500, size))
    return np.percentile([statistic(draw) for draw in draws], [2.5, 97.5])


def test_the_ratio_interval_equals_plain_resampling():
    trials = np.random.default_rng(0).integers(0, 9, 300)
    hits = np.random.default_rng(0).binomial(trials, 0.7)
    expected = plain_interval(lambda draw: hits[draw].sum() / trials[draw].sum(), 300)
    assert ratio_interval(hits, trials) == pytest.approx(expected, abs=0.004)


def test_the_spearman_interval_equals_plain_resampling():
    first, noise = np.random.default_rng(0).standard_normal((2, 150))
    second = (first + noise).round()
    expected = plain_interval(lambda draw: spearmanr(first[draw], second[draw]).statistic, 150)
    assert spearman_interval(first, second) == pytest.approx(expected, abs=0.015)


@given(st.lists(st.integers(0, 5), min_size=2, max_size=20), st.integers(0, 99))
def test_weighted_ranks_are_the_ranks_within_the_resample(values, seed):
    values, size = np.array(values), len(values)
    draw = np.random.default_rng(seed).integers(size, size=size)
    ranks = centred_ranks(values, np.bincount(draw, minlength=size)[None] * 1.0)[0]
    assert ranks[draw] == pytest.approx(rankdata(values[draw]) - (size + 1) / 2)


def test_repeating_a_question_does_not_narrow_its_interval():
    once, often = Tally(), Tally()
    hits = np.arange(40) % 2
    once.update(hits, np.ones(40))
    often.update(hits.repeat(30), np.ones(1200))
    clustered = often.summary("question", clusters=np.arange(40).repeat(30))
    assert clustered["interval"] == pytest.approx(once.summary("question")["interval"])


def drawn(size):
    """The items of the first resamples."""
    counts = np.random.default_rng(0).multinomial(size, np.ones(size) / size, 20)
    return [np.repeat(np.arange(size), row) for row in counts]


def test_resampled_correlations_are_close_to_scipys_on_the_drawn_pairs(monkeypatch):
    monkeypatch.setattr(bootstrap, "_BLOCK", 2500)
    gold, *noises = np.random.default_rng(0).integers(0, 9, (3, 400)).astype(float)
    predictions = [gold + noise for noise in noises]
    predictions[1][::7] = np.nan
    as_stored = ([None if np.isnan(value) else value for value in own] for own in predictions)
    items = [{"statistic": "spearman", "gold": gold, "predicted": own} for own in as_stored]
    for own, scores in zip(predictions, resampled_scores(items), strict=True):
        plain = [spearmanr(gold[pairs], own[pairs], nan_policy="omit")[0] for pairs in drawn(400)]
        assert np.sqrt(np.mean((scores[:20] - plain) ** 2)) < np.std(plain) / 4


def test_a_resampled_ratio_draws_whole_clusters():
    hits, clusters = np.random.default_rng(0).integers(0, 4, 30), np.arange(30) // 3
    items = {"statistic": "ratio", "hits": hits, "trials": hits * 0 + 3, "clusters": clusters}
    plain = [hits.reshape(10, 3)[draw].mean() / 3 for draw in drawn(10)]
    assert resampled_scores([items])[0, :20] == pytest.approx(plain)


def test_ten_thousand_pairs_need_little_memory():
    first, noise = np.random.default_rng(0).standard_normal((2, 10_000))
    tracemalloc.start()
    low, high = spearman_interval(first, first + noise)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert low < spearmanr(first, first + noise).statistic < high and peak < 64 * 2**20
