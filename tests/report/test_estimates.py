import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.false_positives import simulated
from synvec.report.estimates import ALPHA, Evidence, _is_significant, holm
from synvec.tasks.bootstrap import resampled_scores


def without_items(scores):
    return Evidence(scores, [np.zeros((len(own), 10)) for own in scores])


def from_hits(random, skills, seeds, seed_noise, size=400):
    """Items differ much in difficulty, and each seed is somewhat better or worse on all of them."""
    levels = np.repeat(skills, seeds)[:, None] + random.normal(0, 4, size)
    levels += random.normal(0, seed_noise, (len(levels), 1)) + random.normal(0, 1, levels.shape)
    items = [{"statistic": "ratio", "hits": own > 0, "trials": np.ones(size)} for own in levels]
    shape = len(skills), seeds
    resampled = resampled_scores(items).reshape(*shape, -1)
    return Evidence((levels > 0).mean(axis=1).reshape(shape), resampled)


@pytest.mark.parametrize("settings", [2, 13, 3000])
def test_the_range_test_is_scipys(settings):
    limit = stats.studentized_range.isf(0.01, settings, np.inf) / 2**0.5
    assert _is_significant(limit + 1e-4, settings) and not _is_significant(limit - 1e-4, settings)


def test_with_equal_variances_and_no_item_noise_the_test_is_students():
    first, second = np.array([0.5, 0.54, 0.51]), np.array([0.47, 0.46, 0.5])
    ours = without_items([first, second]).estimate(np.array([1, -1]))
    plain = stats.ttest_ind(first, second)
    interval = pytest.approx(tuple(plain.confidence_interval()), abs=0.004)
    assert (ours.low, ours.high) == interval and ours.p == pytest.approx(plain.pvalue, rel=0.2)


def test_all_pairs_at_once_equal_each_pair_alone():
    evidence = simulated(np.random.default_rng(0), np.arange(4.0), 3, (1, 1, 1), spread=1)
    leads, errors, freedoms = np.stack(list(evidence._leads()), axis=1)
    for i, j in [(0, 1), (3, 1), (2, 0)]:
        margin = errors[i, j] * stats.t.isf(ALPHA / 2, freedoms[i, j])
        alone = evidence.estimate(np.eye(4)[j] - np.eye(4)[i])
        assert (alone.value, alone.high) == pytest.approx((leads[i, j], leads[i, j] + margin))


@given(st.lists(st.floats(0, 0.08), max_size=8))
def test_holm_equals_the_plain_procedure(p_values):
    left, rejected = sorted(p_values), []
    while left and left[0] <= ALPHA / len(left):
        rejected.append(left.pop(0))
    assert holm(p_values) == [p in rejected for p in p_values]


@pytest.mark.parametrize(("seeds", "seed_noise"), [(1, 0.1), (3, 0), (3, 1)])
def test_equal_settings_are_seldom_told_apart(seeds, seed_noise):
    random = np.random.default_rng(0)
    tables = (from_hits(random, [0] * 4, seeds, seed_noise, size=150) for _ in range(100))
    assert sum(not table.contenders.all() for table in tables) <= stats.binom(100, ALPHA).ppf(0.9)


@pytest.mark.parametrize("seed", range(5))
def test_contenders_equal_those_of_testing_every_pair_again_after_each_drop(seed):
    random = np.random.default_rng(seed)
    evidence = from_hits(random, random.normal(0, 0.6, 25), 2, 0.1)
    leads, errors, freedoms = np.stack(list(evidence._leads()), axis=1)
    z = np.minimum(stats.norm.isf(stats.t.sf(leads / errors, freedoms)), 8)
    left = set(range(25))
    while True:
        gap, _, row = max((z[i, j], -evidence.means[i], i) for i in left for j in left)
        if len(left) == 1 or not _is_significant(gap, len(left)):
            break
        left.remove(row)
    assert len(left) < 25 and set(np.flatnonzero(evidence.contenders)) == left


def test_a_gap_of_five_standard_errors_is_found_among_thirteen_rows():
    random, gaps = np.random.default_rng(0), np.repeat([5, 0], [1, 12])
    assert sum(not simulated(random, gaps, 3, (1, 1, 1)).contenders[0] for _ in range(60)) >= 54


def test_a_noisy_row_far_behind_is_told_from_the_best():
    """The means and spreads are like those of the twelve cells and random vectors on SUBJ."""
    steps = np.array([-1, 0.1, 0.9])
    trained = [0.812 + 0.0025 * n + steps * 0.001 * (1 + n % 3) for n in range(12)]
    contenders = without_items([0.731 + steps * 0.016, *trained]).contenders
    assert not contenders[0] and contenders[-2:].all()


def test_pairing_finds_a_gap_that_is_smaller_than_the_intervals():
    evidence = from_hits(np.random.default_rng(0), [0.6, 0], 10, 0)
    better, worse = map(evidence.estimate, np.eye(2))
    assert better.low < worse.high and list(evidence.contenders) == [True, False]


def test_closeness_needs_evidence():
    steady, noisy = np.array([-0.001, 0, 0.001]), np.array([-0.06, 0, 0.06])
    evidence = without_items([0.8 + steady, 0.795 + steady, 0.795 + steady, 0.795 + noisy])
    bounds = evidence.behind_at_most()
    assert evidence.contenders[3] and bounds[3] > 0.05 and bounds[1] > 0.005
    assert without_items([0.8 + steady, 0.795 + steady]).behind_at_most()[1] < 0.01


def test_single_runs_without_items_prove_nothing():
    evidence = without_items([np.array([0.8]), np.array([0.7])])
    assert evidence.contenders.all() and evidence.behind_at_most()[1] > 0.5


def test_a_file_borrows_no_seed_noise():
    scores = [np.array([0.2, 0.5, 0.8]), np.array([0.5])]
    evidence = Evidence(scores, [np.zeros((len(own), 10)) for own in scores], [True, False])
    noisy, file = map(evidence.estimate, np.eye(2))
    assert noisy.high - noisy.low > 0.3 and file.high - file.low < 1e-9
