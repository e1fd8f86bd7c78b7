"""What surrounds training: starting up, a multirun's jobs, and making batches for a device.

    python benchmarks/overhead.py --work /tmp/bench --text english.txt.xz

A job's overhead is all that it adds to a multirun of the demo, with W&B offline, beyond the
training and the evaluation that its run records.
"""

import argparse
import os
import shlex
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from measuring import argument_parser, job, lower_case, prepared, print_table, timed, tokenised

from synvec import Run
from synvec.training.fit import reusing_memory

SYNVEC = sys.executable, "-m", "synvec"
JOBS = 8


def beyond_the_work(folder: Path, seeds: str) -> float:
    known = set(folder.glob("runs/*"))
    seconds = timed(*SYNVEC, "train", "-m", f"output_dir={folder}", "model.epochs=1", seeds)
    timings = [Run(path).record["timings"] for path in set(folder.glob("runs/*")) - known]
    return seconds - sum(one["train"] + one["evaluate"] for one in timings)


def commands(scratch: Path) -> Iterator[tuple[str, float]]:
    yield "`synvec --help`", timed(*SYNVEC, "--help")
    yield "`synvec train --help`", timed(*SYNVEC, "train", "--help")
    yield "`import pytorch_lightning`", timed(sys.executable, "-c", "import pytorch_lightning")
    yield "A wrong value", timed("sh", "-c", f"! {shlex.join(SYNVEC)} train model.dim=0")
    variables = os.environ | {"NUMBA_CACHE_DIR": str(scratch)}
    for number, name in enumerate(("compiling the kernels", "with them compiled")):
        seconds = timed(*SYNVEC, "train", f"output_dir={scratch}/{number}", env=variables)
        yield f"`synvec train`, {name}", seconds
    yield "The same, already stored", timed(*SYNVEC, "train", f"output_dir={scratch}/1")
    _, one, many = (
        beyond_the_work(scratch / "1", f"seed={seeds}")
        for seeds in ("0", "1", f"range(2,{JOBS + 3})")
    )
    yield "A job's overhead in a multirun", (many - one) / JOBS


def batch_rates(arguments: argparse.Namespace) -> Iterator[list[str]]:
    corpus = *tokenised(lower_case(arguments)), "corpus.min_count=10"
    for row in ("model=gsg", "experiment=semantic", "experiment=syntactic"):
        data, rates = prepared(*job(arguments, *corpus, row)).data, []
        data.batch(0, 0)
        for makers in (1, arguments.threads):
            data.threads, start = 2 * makers, time.perf_counter()
            with reusing_memory():  # as in training
                tokens = sum(batch.n_tokens for batch in data.batches(range(2 * data.n_batches)))
            rates.append(f"{tokens / (time.perf_counter() - start) / 1e6:.0f}")
        yield [row, *rates]


if __name__ == "__main__":
    given = argument_parser(__doc__).parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=given.work) as folder:
        print_table("What | Seconds", ((what, f"{s:.2f}") for what, s in commands(Path(folder))))
    print_table("Batches of | M tokens a second, one thread | All threads", batch_rates(given))
