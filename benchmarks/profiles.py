"""Where a model's training time goes, beside the ceilings of arithmetic and memory.

    python benchmarks/profiles.py --work /tmp/bench --text english.txt.xz

One thread makes batches and trains on them, on an idle machine. A stage's floor is the time that
its arithmetic takes at the rate of a large matmul, or that its rows take at the rate at which
memory is read and written in order, whichever is longer. Rows that a cache holds cost less.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from measuring import (
    argument_parser,
    job,
    lower_case,
    matmul_rate,
    memory_rate,
    prepared,
    print_table,
    tokenised,
)
from sparse_speed import LINES, WIDE

from synvec.kernels import subwords

ROWS = {
    "experiment=semantic": ["experiment=semantic"],
    "experiment=syntactic": ["experiment=syntactic"],
    "skip-gram, 300 wide": ["model=gsg", *WIDE],
    "bag-of-words, 300 wide": ["model=gbow", *WIDE],
}
BATCHES = 8
totals: Counter[str] = Counter()


def timed(stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a function so that its seconds are added to the stage's total."""

    def call(*arguments: Any) -> Any:
        start = time.perf_counter()
        result = function(*arguments)
        totals[stage] += time.perf_counter() - start
        if stage == "gather":
            totals["subword rows"] += int(result[0][-1])
        return result

    return call


def profile(arguments: argparse.Namespace, overrides: list[str]) -> list[str]:
    corpus = tokenised(lower_case(arguments, LINES))
    source = prepared(*job(arguments, *corpus, *overrides, "threads=1"))
    source.build_model()
    optimizer = source.model.update_rule.optimizer(source.model)
    optimizer.train_on(source.data.batch(0, 0))  # which loads the kernels
    totals.clear()
    for index in range(1, BATCHES + 1):
        batch = timed("batches", source.data.batch)(0, index)
        timed("training", optimizer.train_on)(batch)
        bags, targets = batch.targets.shape
        pairs = len(batch.contexts)
        # A product and two updates take six operations, and pooling a context takes two.
        is_pooled = "model=gbow" in overrides
        totals["operations"] += 2 * pairs + 6 * bags * targets if is_pooled else 6 * pairs * targets
        totals["target rows"] += bags * targets
    row_seconds = 2 * optimizer.tables[0][0].nbytes / arguments.memory_rate
    composing = totals["gather"] + totals["scatter"]
    kernel = totals["training"] - composing
    arithmetic = totals["operations"] * optimizer.dim / arguments.matmul_rate
    floors = (
        max(arithmetic, totals["target rows"] * row_seconds),
        totals["subword rows"] * row_seconds,
    )
    whole = totals["training"] + totals["batches"]
    shares = totals["batches"], kernel, floors[0], composing, floors[1]
    return [f"{seconds / whole:.0%}" for seconds in shares]


if __name__ == "__main__":
    given = argument_parser(__doc__).parse_args()
    given.matmul_rate = matmul_rate(1, size=2000)
    given.memory_rate = memory_rate(1)
    print(f"One thread: {given.matmul_rate / 1e9:.0f} GFLOP/s, {given.memory_rate / 1e9:.0f} GB/s")
    subwords.gather = timed("gather", subwords.gather)
    subwords.scatter = timed("scatter", subwords.scatter)
    print_table(
        "Share of training | Making batches | Kernel | Its floor | Subwords | Their floor",
        ([name, *profile(given, overrides)] for name, overrides in ROWS.items()),
    )
