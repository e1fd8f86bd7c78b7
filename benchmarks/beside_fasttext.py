"""Time, memory and scores beside fastText at its defaults, on an idle machine.

    python benchmarks/beside_fasttext.py --work /tmp/bench --text english.txt.xz --lines 188000 \\
        --fasttext fastText/fasttext --scorer score.py

A whole command goes from the text to a fastText .bin, which for us is `train` and then `export`,
with nothing prepared. fastText's training is its whole command less one with no epochs. The
scorer is a Python script that takes a .bin, and prints names and scores in turn.
"""

import argparse
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import (
    argument_parser,
    job,
    lower_case,
    measured,
    outside_scores,
    print_table,
    tokenised,
)

import synvec

ROWS = "model=fasttext", "experiment=semantic", "experiment=syntactic"
SYNVEC = sys.executable, "-m", "synvec"


def theirs(arguments: argparse.Namespace, text: Path, out: Path) -> tuple[float, ...]:
    command = arguments.fasttext, "skipgram", "-input", text, "-output", out.with_suffix("")
    idle, _ = measured(*command, "-thread", arguments.threads, "-epoch", 0)
    whole, memory = measured(*command, "-thread", arguments.threads)
    return whole - idle, whole, memory


def ours(arguments: argparse.Namespace, text: Path, out: Path, row: str) -> tuple[float, ...]:
    toy = "corpus=toy", "model.epochs=1", "model.subsample=0"
    # This compiles the kernels, as `make` did fastText's. It runs apart, since a child's peak
    # memory is at least what its parent had.
    measured(*SYNVEC, "train", *job(arguments, *row.split(), *toy))
    for folder in ("runs", "prepared"):
        shutil.rmtree(arguments.work / folder)
    training = measured(*SYNVEC, "train", *job(arguments, *tokenised(text), *row.split()))
    runs = [synvec.Run(folder) for folder in (arguments.work / "runs").iterdir()]
    # A combination leaves its parts' runs too, and ends after them.
    path = max(runs, key=lambda run: (run.path / "run.json").stat().st_mtime).path
    export = measured(*SYNVEC, "export", f"vectors={path}", "format=fasttext", f"out={out}")
    seconds = sum(run.record["timings"]["train"] for run in runs)
    return seconds, training[0] + export[0], max(training[1], export[1])


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--lines", type=int, help="use only this many lines of the text")
    parser.add_argument("--fasttext", type=Path, help="the built program; without it, ours alone")
    parser.add_argument("--scorer", type=Path, required=True)
    parser.add_argument("--german", action="store_true", help="pass --german on to the scorer")
    parser.add_argument("rows", nargs="*", default=ROWS, help="quoted overrides")
    given = parser.parse_args()
    text = lower_case(given, given.lines)
    names = ["fastText"] * bool(given.fasttext) + list(given.rows)
    files = [given.work / f"vectors-{number}.bin" for number in range(len(names))]
    costs = [
        theirs(given, text, file) if name == "fastText" else ours(given, text, file, name)
        for name, file in zip(names, files, strict=True)
    ]
    with ThreadPoolExecutor(given.threads) as pool:
        options = ["--german"] * given.german
        scores = list(pool.map(lambda file: outside_scores(given.scorer, file, *options), files))
    table = zip(names, costs, scores, strict=True)
    print_table(
        " | ".join(["Vectors", "Training, s", "Whole command, s", "Peak MiB", *scores[0]]),
        ([name, *(f"{x:.1f}" for x in cost), *found.values()] for name, cost, found in table),
    )
