"""What `synvec tune` finds on MEN's dev part, how it keeps its budget, and a trial's overhead.

    python benchmarks/tuning.py --work /tmp/bench --text english.txt.xz [--minutes 5]
    python benchmarks/tuning.py --work /tmp/bench --text english.txt.xz --minutes 2 --seeds 1 2 3

The default of 37,500 lines is about a million tokens. MEN's test part, WS353 and SimLex play no
part in the search. With --busy, other processes keep every core at work meanwhile.
"""

import argparse
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

import optuna
from measuring import argument_parser, lower_case, print_table, timed, tokenised
from optuna.storages.journal import JournalFileBackend, JournalStorage

import synvec


def search(arguments: argparse.Namespace, folder: Path, seed: int) -> tuple[float, synvec.Run]:
    """The seconds of the whole command, and the winner."""
    shutil.rmtree(folder, ignore_errors=True)
    overrides = [*tokenised(lower_case(arguments, arguments.lines)), f"output_dir={folder}"]
    overrides += ["task=[men]", f"minutes={arguments.minutes}", f"threads={arguments.threads}"]
    printed = folder.with_suffix(".out")
    with ExitStack() as others:
        for _ in range(arguments.threads * arguments.busy):
            others.callback(subprocess.Popen([sys.executable, "-c", "while 1: 0"]).kill)
        tune = sys.executable, "-m", "synvec", "tune", *overrides, f"seed={seed}"
        seconds = timed(*tune, stdout=printed)
    last_lines = printed.read_text("utf-8").splitlines()[-2:]
    return seconds, synvec.Run(last_lines[0].partition("The winner is ")[2])


def trials(folder: Path, stage: str) -> list[optuna.trial.FrozenTrial]:
    (journal,) = folder.glob("studies/*/journal.log")
    storage = JournalStorage(JournalFileBackend(str(journal)))
    return optuna.load_study(study_name=stage, storage=storage).trials


def run_of(folder: Path, trial: optuna.trial.FrozenTrial) -> synvec.Run:
    return synvec.Run(folder / "runs" / trial.user_attrs["attempt"]["run"])


def overhead(folder: Path) -> float:
    """A short trial's median seconds outside training and scoring."""
    scored = [trial for trial in reversed(trials(folder, "short")) if trial.value is not None]
    outside = []
    for trial in {run_of(folder, trial).path: trial for trial in scored}.values():
        timings = run_of(folder, trial).record["timings"]
        outside.append(trial.duration.total_seconds() - timings["train"] - timings["evaluate"])
    return median(outside or [float("nan")])


def score(vectors: synvec.WordVectors, task: str, *overrides: str) -> float:
    return synvec.task(task, vectors, *overrides).run(vectors).score


def rows(arguments: argparse.Namespace) -> Iterator[list[str]]:
    for seed in arguments.seeds:
        seconds, winner = search(arguments, folder := arguments.work / f"tuning-{seed}", seed)
        recipe = run_of(folder, trials(folder, "long")[0])
        men = [score(run.vectors, "men", "task.men.split=test") for run in (recipe, winner)]
        known_only = replace(winner.vectors, subwords=None)
        unseen = fmean(score(known_only, task) for task in ("ws353", "simlex"))
        counts = " + ".join(str(len(trials(folder, stage))) for stage in ("short", "long"))
        times = f"{seconds:.0f}", counts, f"{overhead(folder):.2f}"
        yield [str(seed), *times, *(f"{x:.3f}" for x in (*men, men[1] - men[0], unseen))]


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--lines", type=int, default=37_500)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--busy", action="store_true")
    times = "Seed | Seconds | Short + long trials | A trial's overhead, s"
    scores = "MEN test: recipe | Winner | Gain | Mean of WS353 and SimLex"
    print_table(f"{times} | {scores}", rows(parser.parse_args()))
