"""Time, memory and scores beside fastText at its defaults, on an idle machine.

    python benchmarks/beside_fasttext.py --work /tmp/bench --text english.txt.xz --lines 188000 \\
        --fasttext fastText/fasttext --scorer score.py

A command goes from the text to stored vectors, with nothing prepared. fastText's training is its
command less one with no epochs. Ours is followed by `export` to a fastText .bin, which is timed
apart. The scorer is a Python script that takes a .bin, and prints names and scores in turn.
With --release, each row is also run from that checkout of synvec. The rows take turns, and each
has the median costs of its rounds and the scores of its last.
"""

import argparse
import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median
from typing import NamedTuple

from measuring import (
    argument_parser,
    lower_case,
    measured,
    outside_scores,
    print_table,
    tokenised,
)

ROWS = "experiment=semantic", "experiment=syntactic", "experiment=combined"
SYNVEC = sys.executable, "-m", "synvec"


class Cost(NamedTuple):
    training: float  # seconds, as are the next two
    command: float
    export: float
    memory: float  # peak MiB


def theirs(arguments: argparse.Namespace, text: Path, out: Path) -> Cost:
    command = arguments.fasttext, "skipgram", "-input", text, "-output", out.with_suffix("")
    idle, _ = measured(*command, "-thread", arguments.threads, "-epoch", 0)
    whole, memory = measured(*command, "-thread", arguments.threads)
    return Cost(whole - idle, whole, 0, memory)


def ours(arguments: argparse.Namespace, text: Path, out: Path, row: str, checkout: Path) -> Cost:
    os.environ["PYTHONPATH"] = str(checkout / "src")

    def train(*overrides: str) -> tuple[float, float]:
        for folder in ("runs", "prepared"):
            shutil.rmtree(arguments.work / folder, ignore_errors=True)
        place = f"output_dir={arguments.work}", f"threads={arguments.threads}"
        return measured(*SYNVEC, "train", *place, "task=[]", *row.split(), *overrides)

    # This compiles the kernels, as `make` did fastText's, and downloads any teacher.
    train(*tokenised(lower_case(arguments, 300)), "model.epochs=1")
    command, memory = train(*tokenised(text))
    # A combination leaves its parts' runs too, and ends after them.
    records = sorted(arguments.work.glob("runs/*/run.json"), key=os.path.getmtime)
    training = sum(json.loads(record.read_text())["timings"]["train"] for record in records)
    run = records[-1].parent
    export, _ = measured(*SYNVEC, "export", f"vectors={run}", "format=fasttext", f"out={out}")
    return Cost(training, command, export, memory)


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--lines", type=int, help="use only this many lines of the text")
    parser.add_argument("--fasttext", type=Path, required=True, help="the built program")
    parser.add_argument("--release", type=Path, help="another checkout of synvec")
    parser.add_argument("--scorer", type=Path, required=True)
    parser.add_argument("--german", action="store_true", help="pass --german on to the scorer")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("rows", nargs="*", default=ROWS, help="quoted overrides")
    given = parser.parse_args()
    text = lower_case(given, given.lines)
    checkouts = {"": Path(__file__).parents[1]}
    if given.release:
        checkouts[", the release"] = given.release
    jobs = {"fastText": theirs}
    for row, (suffix, checkout) in product(given.rows, checkouts.items()):
        jobs[row + suffix] = partial(ours, row=row, checkout=checkout)
    files = [given.work / f"vectors-{number}.bin" for number in range(len(jobs))]
    rounds: dict[str, list[Cost]] = {name: [] for name in jobs}
    for _ in range(given.repeats):
        for (name, run_job), file in zip(jobs.items(), files, strict=True):
            file.unlink(missing_ok=True)
            rounds[name].append(run_job(given, text, file))
            print(name, rounds[name][-1], file=sys.stderr)
    costs = [Cost(*map(median, zip(*own, strict=True))) for own in rounds.values()]
    with ThreadPoolExecutor(given.threads) as pool:
        options = ["--german"] * given.german
        scores = list(pool.map(lambda file: outside_scores(given.scorer, file, *options), files))
    header = "Vectors | Training, s | Command, s | Export, s | Peak MiB | Times fastText's speed"
    lines = []
    for name, cost, found in zip(jobs, costs, scores, strict=True):
        figures = *cost, costs[0].command / cost.command
        lines.append([name, *(f"{x:.2f}" for x in figures), *found.values()])
    print_table(" | ".join([header, *scores[0]]), lines)
