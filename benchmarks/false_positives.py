"""How often `synvec compare` finds a gap that is not there, and how often one that is.

    python benchmarks/false_positives.py                # simulated scores
    synvec train -m 'seed=range(12)' model.epochs=10 output_dir=/tmp/seeds
    python benchmarks/false_positives.py /tmp/seeds     # real runs that differ only by seed

It is a false alarm if any row that is truly as good as the best is marked as worse, which should
happen in 5% of the trials at most. A gap of five standard errors should be found in 90%.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from synvec.report.estimates import Evidence
from synvec.runs.listing import runs_where
from synvec.tasks.bootstrap import resampled_scores

SHAPES = (2, 1), (12, 1), (2, 3), (4, 3)  # rows, and seeds in each
# The variances of a run's score: by setting and items, by seed, and by seed and items together.
NOISES = {
    "seeds": (0, 1, 0),
    "items": (1, 0, 0),
    "seeds on single items": (0, 0, 1),
    "all three": (1, 1, 1),
}


def simulated(
    random: np.random.Generator, gaps: np.ndarray, seeds: int, noise: tuple, spread: float = 0
) -> Evidence:
    """Rows that trail by `gaps` standard errors. `spread` is that of their log seed variances."""
    items, seed, both = np.sqrt(noise)
    rows, error = len(gaps), np.sqrt(2 * (items**2 + (seed**2 + both**2) / seeds))
    scales = np.exp(random.normal(0, spread / 2, (rows, 1, 1)))
    # Draw 0 is the test set's own luck, and the others stand for its resamples.
    draws = items * random.normal(size=(rows, 1, 401))
    draws = draws + both * scales * random.normal(size=(rows, seeds, 401))
    scores = draws[..., :1] + seed * scales * random.normal(size=(rows, seeds, 1))
    scores -= gaps[:, None, None] * error
    return Evidence(scores[..., 0], scores + draws[..., 1:])


def simulated_rates(trials: int) -> Iterator[list[str]]:
    random = np.random.default_rng(0)
    cases = {  # the gaps, the rows that are watched, and the spread
        "False alarm: 2 equal rows": (np.zeros(2), slice(None), 0),
        "False alarm: 13 equal rows": (np.zeros(13), slice(None), 0),
        "False alarm: 13 equal rows, unequal seed noise": (np.zeros(13), slice(None), 1),
        "False alarm: 7 equal rows, 6 far behind": (np.repeat([0, 8], [7, 6]), slice(7), 0),
        "Found: one row behind 12": (np.repeat([5, 0], [1, 12]), 0, 0),
        "Found: one of 12 rows behind one": (np.repeat([5, 0], [12, 1]), 0, 0),
    }
    for name, (gaps, watched, spread) in cases.items():
        rates = []
        for noise in NOISES.values():
            tables = (simulated(random, gaps, 3, noise, spread) for _ in range(trials))
            rates.append(np.mean([not table.contenders[watched].all() for table in tables]))
        yield [name, *(f"{rate:.1%}" for rate in rates)]


def real_rates(results: dict[str, list[dict]], trials: int) -> Iterator[list[str]]:
    """Each trial deals the runs at random into rows."""
    scores = [np.array([result["score"] for result in own]) for own in results.values()]
    resampled = [resampled_scores([result["items"] for result in own]) for own in results.values()]
    random = np.random.default_rng(0)
    for shape in SHAPES:
        deals = [random.choice(len(scores[0]), shape, replace=False) for _ in range(trials)]
        rates = (
            np.mean([not Evidence(own[deal], again[deal]).contenders.all() for deal in deals])
            for own, again in zip(scores, resampled, strict=True)
        )
        yield ["{} × {}".format(*shape), *(f"{rate:.1%}" for rate in rates)]


if __name__ == "__main__":
    from measuring import print_table

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("runs", type=Path, nargs="?", help="twelve runs or more of one setting")
    parser.add_argument("--trials", type=int, default=500)
    given = parser.parse_args()
    if given.runs:
        runs = runs_where([given.runs], [])
        results = {test.task: [found.results[test] for found in runs] for test in runs[0].results}
        print_table(" | ".join(["Rows × seeds", *results]), real_rates(results, given.trials))
    else:
        print_table(" | ".join(["Three seeds; noise from", *NOISES]), simulated_rates(given.trials))
