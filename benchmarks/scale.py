"""Time and peak memory of every stage after encoding, at two sizes, and M-bar beside GloVe's.

    python benchmarks/scale.py --work /tmp/encoding --text english.txt.xz --glove GloVe/build

The corpora are those of `encoding.py`. Each stage runs in a process of its own, at window 5 and
minimum count 10. Peak memory is the resident set, which counts the pages of mapped files too.
"""

import argparse
import multiprocessing
import resource
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from encoding import grown
from measuring import (
    AS_PEERS,
    argument_parser,
    glove_counts,
    job,
    prepared,
    print_table,
    tokenised,
    train,
)

GLOVE = "model=glove", "context.weighting=harmonic"
SETTINGS = "corpus.min_count=10", "context.close_gaps=true", "model.epochs=1", "logger=csv"


def prepare(arguments: argparse.Namespace, *overrides: str) -> tuple[float, int]:
    for corpus in (["corpus=toy"], [o for o in overrides if o.startswith("corpus")]):
        others = [o for o in overrides if not o.startswith("corpus")]
        start = time.perf_counter()  # the toy corpus only loads the kernels
        training = prepared(*job(arguments, *corpus, *others))
    cells = training.data.cells.n_cells if hasattr(training.data, "cells") else 0
    return time.perf_counter() - start, cells


def fit(arguments: argparse.Namespace, *overrides: str) -> tuple[float, int]:
    run = train(arguments, *overrides)
    seconds = run.record["timings"]["train"]
    shutil.rmtree(run.path)
    return seconds, 0


STAGES = {
    "count contexts and M-bar, shuffled": (prepare, GLOVE),
    "one epoch of GloVe": (fit, GLOVE),
    "one epoch of GSG": (fit, ()),
}


def with_peak(function, *arguments):
    return *function(*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(with_peak, function, *arguments).result()


def rows(arguments: argparse.Namespace) -> Iterator[list[str]]:
    first: dict[str, float] = {}
    for size in arguments.sizes:
        text = grown(arguments.text, arguments.work / f"grown-{size}.text", size)
        settings = *tokenised(text), *AS_PEERS, *SETTINGS, f"memory_gb={arguments.memory_gb}"
        shutil.rmtree(arguments.work / "prepared", ignore_errors=True)
        apart(prepare, arguments, *settings, "model=random")  # encoding.py times this stage
        for stage, (function, overrides) in STAGES.items():
            seconds, cells, peak = apart(function, arguments, *settings, *overrides)
            ratio = seconds / first.setdefault(stage, seconds)
            figures = (
                f"{cells:,}" if cells else "",
                f"{seconds:.1f}",
                f"{ratio:.1f}",
                f"{peak:,.0f}",
            )
            yield [stage, f"{size:,}", *figures]
        shutil.rmtree(arguments.work / "prepared")
        if arguments.glove:
            yield stanford(arguments, text, size)


def stanford(arguments: argparse.Namespace, text: Path, size: int) -> list[str]:
    lower = arguments.work / "lower.txt"
    with text.open(encoding="utf-8") as source, lower.open("w", encoding="utf-8") as sink:
        sink.writelines(line.lower() for line in source)
    seconds = glove_counts(arguments.glove, lower, arguments.work, arguments.memory_gb)
    cells = (arguments.work / "shuffled").stat().st_size // 16
    for file in (lower, arguments.work / "shuffled"):
        file.unlink()
    total = seconds["cooccur"] + seconds["shuffle"]
    return ["GloVe's `cooccur` and `shuffle`", f"{size:,}", f"{cells:,}", f"{total:.1f}", "", ""]


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--glove", type=Path, help="the folder of GloVe's built programs")
    parser.add_argument("--sizes", type=int, nargs="+", default=[20_000_000, 200_000_000])
    parser.add_argument("--memory-gb", type=float, default=2)
    header = "Stage | Tokens | Cells | Seconds | Time ratio | Peak MiB"
    print_table(header, rows(parser.parse_args()))
