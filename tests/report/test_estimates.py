import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from synvec.report import resampling
from synvec.report.columns import make_columns
from synvec.report.estimates import ALPHA, Sample, estimate, holm
from synvec.report.resampling import resampled_scores
from synvec.report.rows import Row
from tests.support import train


def drawn(n_items, resample):
    return np.repeat(np.arange(n_items), resampling._weights(n_items)[resample].astype(int))


def test_a_resampled_correlation_is_scipys_on_the_drawn_pairs():
    gold, predicted = np.random.default_rng(0).integers(0, 9, (2, 40)).astype(float)
    predicted[::7] = np.nan
    known = [None if np.isnan(value) else value for value in predicted]
    scores = resampled_scores({"statistic": "spearman", "gold": gold, "predicted": known})
    for resample in range(20):
        pairs = drawn(40, resample)
        plain = stats.spearmanr(gold[pairs], predicted[pairs], nan_policy="omit").statistic
        assert scores[resample] == pytest.approx(plain)


def test_a_resampled_ratio_draws_whole_clusters():
    hits, clusters = np.random.default_rng(0).integers(0, 4, 30), np.arange(30) // 3
    items = {"statistic": "ratio", "hits": hits, "trials": hits * 0 + 3, "clusters": clusters}
    for resample, score in enumerate(resampled_scores(items)[:20]):
        assert score == pytest.approx(hits.reshape(10, 3)[drawn(10, resample)].mean() / 3)


def test_without_item_noise_the_test_is_welchs():
    first, second = np.array([0.5, 0.54, 0.51]), np.array([0.48, 0.47, 0.5, 0.44])
    a, b = (Sample(scores, np.zeros(10)) for scores in (first, second))
    ours, welch = estimate({a: 1, b: -1}, [a, b]), stats.ttest_ind(first, second, equal_var=False)
    assert (ours.p, ours.low, ours.high) == pytest.approx(
        (welch.pvalue, *welch.confidence_interval())
    )


@given(st.lists(st.floats(0, 0.08), max_size=8))
def test_holm_equals_the_plain_procedure(p_values):
    left, rejected = sorted(p_values), []
    while left and left[0] <= ALPHA / len(left):
        rejected.append(left.pop(0))
    assert holm(p_values) == [p in rejected for p in p_values]


def result(hits):
    items = {"statistic": "ratio", "hits": hits, "trials": np.ones_like(hits)}
    digests = dict.fromkeys(("dataset_digest", "protocol_digest", "shared_digest"))
    facts = {"metric": "accuracy", "covered": len(hits), "total": len(hits), "notes": []}
    return {"task": {"score": hits.mean(), "items": items, **digests, **facts}}


def marks(groups):
    (column,) = make_columns([Row({}, {}, results=list(group)) for group in groups])
    return [cell.mark for cell in column.cells.values()]


def simulated(random, skills, seeds, seed_noise):
    """Items differ much in difficulty, and each seed is somewhat better or worse on all of them."""
    ease = random.normal(0, 4, 400)
    for skill in skills:
        levels = skill + random.normal(0, seed_noise, (seeds, 1))
        yield map(result, (ease + levels + random.normal(0, 1, (seeds, 400)) > 0).astype(int))


@pytest.mark.parametrize(("seeds", "seed_noise"), [(1, 0), (3, 0), (3, 1)])
def test_equal_settings_are_seldom_told_apart(seeds, seed_noise):
    random = np.random.default_rng(0)
    alarms = sum("" in marks(simulated(random, [0] * 4, seeds, seed_noise)) for _ in range(150))
    assert alarms <= stats.binom(150, ALPHA).ppf(0.95)


def test_pairing_finds_a_gap_that_is_smaller_than_the_intervals():
    groups = [list(group) for group in simulated(np.random.default_rng(0), [0.6, 0], 10, 0)]
    (column,) = make_columns([Row({}, {}, results=group) for group in groups])
    better, worse = column.cells.values()
    assert better.mean.low < worse.mean.high and (better.mark, worse.mark) == ("best", "")


def test_real_runs_that_differ_only_by_seed_are_seldom_told_apart(tmp_path, tasks):
    runs = [train(tmp_path, *tasks, "model.dim=4", f"seed={seed}") for seed in range(12)]
    results, random = (
        [{"tagging": run.results["tagging"]} for run in runs],
        np.random.default_rng(0),
    )
    assert len({found["tagging"]["score"] for found in results}) > 6
    splits = (random.permutation(results).reshape(4, 3) for _ in range(100))
    assert sum("" in marks(split) for split in splits) <= stats.binom(100, ALPHA).ppf(0.95)
