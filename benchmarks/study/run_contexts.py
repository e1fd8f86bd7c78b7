"""The contexts study: tune each of the twelve cells on dev data, and then test it with three seeds.

    python benchmarks/study/run_contexts.py parsed/ --out outputs/contexts_study

It trains one run on each core at a time. After an interruption, the same command goes on.
"""

import argparse
import csv
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import synvec

COMMON = "corpus=conllu corpus.min_count=10 context.window=2 model.export=word threads=1 logger=csv"
KINDS = list(product(("linear", "deps"), ("unbound", "bound")))
SEEDS = 1, 2, 3
DEV_TASKS = "task=[pos,men] task.pos.split=dev task.men.split=dev"
TEST_TASKS = (
    "task=[pos,chunk,wnut17,simlex,rw,men,google_lrcos,msr_lrcos,bats,mr,cr,subj] "
    "task.men.split=test"
)
CANDIDATES = {}


def train(arguments: argparse.Namespace, job: str) -> synvec.Run:
    folders = f"corpus.path={arguments.parsed}", f"output_dir={arguments.out}"
    quiet = "trainer.enable_progress_bar=false"
    return synvec.train(*folders, quiet, *COMMON.split(), *job.split(), *arguments.overrides)


def try_candidates(arguments: argparse.Namespace, pool: Executor, file: Path) -> None:
    trials = [
        (f"model={model} context={context} representation={form}", settings)
        for model, (context, form) in product(CANDIDATES, KINDS)
        for settings in CANDIDATES[model]
    ]
    runs = pool.map(partial(train, arguments), [" ".join([*trial, DEV_TASKS]) for trial in trials])
    lines = [
        [*trial, *(f"{run.scores[task]:.4f}" for task in ("pos", "men"))]
        for trial, run in zip(trials, runs, strict=True)
    ]
    with file.open("w", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows(
            [["cell", "settings", "pos", "men"], *lines]
        )


def winners(file: Path) -> dict[str, str]:
    """For each cell, the settings with the least product of the two errors.

    A tenth fewer wrong tags then counts as much as a tenth less of 1 - correlation.
    """
    trials = list(csv.DictReader(file.read_text().splitlines()))
    trials.sort(key=lambda trial: -(1 - float(trial["pos"])) * (1 - float(trial["men"])))
    return {trial["cell"]: trial["settings"] for trial in trials}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parsed", type=Path, help="a CoNLL-U file, or a folder of `synvec parse`")
    parser.add_argument("overrides", nargs="*", help="further keys for every run")
    parser.add_argument("--out", type=Path, default=Path("outputs/contexts_study"))
    parser.add_argument("--workers", type=int, help="by default, one for each core")
    given = parser.parse_args()
    with ProcessPoolExecutor(given.workers, get_context("spawn")) as workers:
        if not (tried := given.out / "trials.csv").exists():
            try_candidates(given, workers, tried)
        cells = [" ".join(choice) for choice in winners(tried).items()] + ["model=random"]
        jobs = [f"{cell} seed={seed} {TEST_TASKS}" for seed in SEEDS for cell in cells]
        names = [run.path.name for run in workers.map(partial(train, given), jobs)]
    (given.out / "tested.txt").write_text("\n".join(names) + "\n")
