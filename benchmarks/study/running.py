"""Running a study: one run on each core, and trials on dev data that choose settings."""

import argparse
import csv
from collections.abc import Sequence
from concurrent.futures import wait
from math import prod
from pathlib import Path

import synvec
from synvec.threads import process_pool, usable_cores

SEEDS = 1, 2, 3
TRIALS = Path(__file__).parents[2] / "docs" / "results"
_QUIET = "threads=1", "logger=csv", "trainer.enable_progress_bar=false"


def argument_parser(description: str, study: str) -> argparse.ArgumentParser:
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=description, formatter_class=formatter)
    parser.add_argument("--out", type=Path, default=Path(f"outputs/{study}"))
    parser.add_argument("--workers", type=int, default=usable_cores(), help="runs at once")
    parser.add_argument(
        "--trials",
        type=Path,
        default=TRIALS / f"{study}_trials.csv",
        help="the dev scores that choose the settings; the trials run if this file is missing",
    )
    return parser


def train_all(arguments: argparse.Namespace, corpus: Path, jobs: Sequence[str]) -> list[synvec.Run]:
    common = *_QUIET, "+unknown=skip", f"corpus.path='{corpus}'", f"output_dir='{arguments.out}'"
    with process_pool(arguments.workers) as pool:
        started = [pool.submit(synvec.train, *common, *job.split()) for job in jobs]
        wait(started)  # a failed run does not stop the others
    return [future.result() for future in started]


def choose(
    arguments: argparse.Namespace,
    corpus: Path,
    candidates: dict[str, list[str]],
    dev: str,
    digits: int = 4,
) -> dict[str, str]:
    """For each row, the candidate settings with the least product of the errors on the dev tasks.

    A tenth fewer wrong tags then counts as much as a tenth less of 1 - correlation. Of the
    candidates whose scores agree to `digits` places, the last is chosen.
    """
    if not arguments.trials.exists():
        trials = [(row, settings) for row, own in candidates.items() for settings in own]
        runs = train_all(arguments, corpus, [" ".join([dev, *trial]) for trial in trials])
        lines = [["row", "settings", *runs[0].scores]] + [
            [*trial, *(f"{score:.4f}" for score in run.scores.values())]
            for trial, run in zip(trials, runs, strict=True)
        ]
        with arguments.trials.open("w", newline="") as stream:
            csv.writer(stream, lineterminator="\n").writerows(lines)
    _, *lines = csv.reader(arguments.trials.read_text().splitlines())
    lines.sort(key=lambda line: -prod(1 - round(float(score), digits) for score in line[2:]))
    best = {row: settings for row, settings, *_ in lines}
    return {row: best[row] for row in candidates}


def record(arguments: argparse.Namespace, table: str, runs: Sequence[synvec.Run]) -> None:
    """List a table's runs for write_results.py, since the folder also holds the trials."""
    (arguments.out / f"{table}.txt").write_text("".join(f"{run.path.name}\n" for run in runs))
