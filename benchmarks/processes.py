"""Several processes beside one, on SGNS at minimum count 1, 300 wide and two epochs.

time     two real processes of one thread each, beside one process with two threads
profile  the functions in which the first of those two processes spends its training
scores   MEN by the number of processes and the rows that a step merges, with ranks as threads
"""

import argparse
import cProfile
import pstats
import shutil
import time
from itertools import product, starmap
from typing import Any

import torch
from measuring import AS_PEERS, argument_parser, job, print_table, tokenised, train
from pytorch_lightning import Callback
from simulated_ranks import simulate

from synvec.config.composing import compose
from synvec.jobs.scoring import Scoring
from synvec.optim import merging


def sgns(arguments: argparse.Namespace, *overrides: str) -> list[str]:
    size = f"model.dim={arguments.dim}", f"corpus.min_count={arguments.min_count}"
    quiet = "logger=csv", "trainer.enable_progress_bar=false"
    common = *tokenised(arguments.text), "model=sgns", "model.epochs=2", "task=[men]", "threads=1"
    return job(arguments, *AS_PEERS, *common, *size, *quiet, *arguments.set, *overrides)


def time_processes(arguments: argparse.Namespace) -> None:
    def measure(*overrides: str) -> tuple[float, float, float]:
        start = time.perf_counter()
        run = train(arguments, *sgns(arguments, *overrides))
        found = run.record["metrics"]["train/seconds"], time.perf_counter() - start
        score = run.scores["men"] or float("nan")
        shutil.rmtree(run.path)
        return *found, score

    measure("+trainer.max_steps=1")  # prepares the corpus, and compiles the kernels
    found = {"one, two threads": measure("threads=2")}
    found["two, one thread each"] = measure("trainer=ddp_cpu")
    one = found["one, two threads"]
    rows = (
        (name, f"{steps:.1f}", f"{steps / one[0]:.2f}", f"{whole:.1f}", f"{score:.3f}")
        for name, (steps, whole, score) in found.items()
    )
    print_table("Processes | Training, s | Ratio | Whole job, s | MEN", rows)


class Profile(Callback):
    def __init__(self, out: str) -> None:
        self.out = out
        self.profiler = cProfile.Profile()

    def on_train_start(self, trainer: Any, model: Any) -> None:
        self.profiler.enable()

    def on_train_end(self, trainer: Any, model: Any) -> None:
        self.profiler.disable()
        if trainer.is_global_zero:
            self.profiler.dump_stats(self.out)


def profile_processes(arguments: argparse.Namespace) -> None:
    out = arguments.work.absolute() / "rank-0.prof"
    callback = "+callbacks.profile._target_=processes.Profile", f"+callbacks.profile.out='{out}'"
    run = train(arguments, *sgns(arguments, "trainer=ddp_cpu", *callback))
    shutil.rmtree(run.path)
    pstats.Stats(str(out)).strip_dirs().sort_stats("tottime").print_stats(12)


def score_processes(arguments: argparse.Namespace) -> None:
    def measure(size: int, rows_per_step: int) -> list[Any]:
        merging.ROWS_PER_STEP = rows_per_step
        overrides = sgns(arguments)
        model, optimizer = simulate(size, overrides)[0]
        config, vectors = compose("train", overrides), model.word_vectors()
        scores = (Scoring(config, split=x).scores_of(vectors)["men"] for x in ("dev", "test"))
        tokens = model.data.corpus.n_tokens * model.data.epochs / size
        sent = optimizer.merger.group.reduced_bytes / tokens if size > 1 else 0
        return [size, rows_per_step, *(f"{x:.3f}" for x in scores), f"{sent:.0f}"]

    rows = starmap(measure, product(arguments.processes, arguments.rows))
    print_table("Processes | Rows a step | MEN dev | MEN test | Bytes a rank's token", rows)


if __name__ == "__main__":
    parts = {"time": time_processes, "profile": profile_processes, "scores": score_processes}
    parser = argument_parser(__doc__)
    add = parser.add_argument
    add("--parts", nargs="+", choices=parts, default=list(parts))
    add("--processes", nargs="+", type=int, default=[1, 2, 4, 8], help="each takes 2 GB")
    add("--dim", type=int, default=300)
    add("--min-count", type=int, default=1)
    add("--set", nargs="+", default=[], help="further overrides, such as model=gbow")
    add("--rows", nargs="+", type=int, default=[merging.ROWS_PER_STEP], help="that a step merges")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    for part in arguments.parts:
        parts[part](arguments)
