"""How often `synvec compare` tells apart rows whose runs differ only by seed.

    synvec train -m 'seed=range(12)' model.epochs=10 output_dir=/tmp/seeds
    python benchmarks/false_positives.py /tmp/seeds

Each trial deals the runs at random into rows. It is a false alarm if any row of a column is marked
as worse than the best, which should happen in 5% of the trials at most.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measuring import print_table

from synvec.report.columns import make_columns
from synvec.report.rows import Results, Row, read_rows

SHAPES = (2, 1), (2, 3), (4, 3), (12, 1)  # rows, and seeds in each


def rates(results: list[Results], trials: int) -> Iterator[list[str]]:
    random = np.random.default_rng(0)
    for rows, seeds in SHAPES:
        alarms = Counter[str]()
        for _ in range(trials):
            dealt = random.choice(len(results), (rows, seeds), replace=False)
            columns = make_columns([Row({}, {}, results=[results[i] for i in d]) for d in dealt])
            alarms.update(c.name for c in columns if not all(x.mark for x in c.cells.values()))
        yield [f"{rows} × {seeds}", *(f"{alarms[task] / trials:.1%}" for task in results[0])]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("runs", type=Path, help="twelve runs or more of one setting")
    parser.add_argument("--trials", type=int, default=200)
    given = parser.parse_args()
    (setting,) = read_rows([given.runs])
    header = " | ".join(["Rows × seeds", *setting.results[0]])
    print_table(header, rates(setting.results, given.trials))
