import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from synvec.report.columns import make_columns
from synvec.report.estimates import ALPHA, Sample, estimate, holm
from synvec.report.rows import Row
from tests.support import train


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
