"""Training time beside another checkout of synvec, on an idle machine.

    python benchmarks/beside_release.py --work /tmp/bench --text english.txt.xz --release ../old

The two take turns, and each row has the least time of its rounds.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from measuring import argument_parser, lower_case, print_table, tokenised, train_afresh

ROWS = (
    "model=gsg",
    "model=gbow",
    "model=glove",
    "experiment=semantic",
    "model=won +trainer.max_steps=20",
)


def serve(arguments: argparse.Namespace) -> None:
    """Train each row that arrives on standard input, and print its seconds."""
    corpus = tokenised(lower_case(arguments, arguments.lines))
    for row in sys.stdin:
        record = train_afresh(arguments, *corpus, *row.split(), "model.epochs=1", "logger=csv")
        print(record["timings"]["train"], flush=True)


def server(checkout: Path) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, *sys.argv, "--serve"],
        env=os.environ | {"PYTHONPATH": str(checkout / "src")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )


def seconds(process: subprocess.Popen[str], row: str) -> float:
    print(row, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def rows(arguments: argparse.Namespace) -> Iterator[list[str]]:
    lower_case(arguments, arguments.lines)
    with server(arguments.release) as release, server(Path(__file__).parents[1]) as ours:
        for row in arguments.rows:
            rounds = [(seconds(release, row), seconds(ours, row)) for _ in range(arguments.repeats)]
            before, now = map(min, zip(*rounds, strict=True))
            yield [row, f"{before:.2f}", f"{now:.2f}", f"{now / before - 1:+.1%}"]


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--release", type=Path, required=True, help="the other checkout")
    parser.add_argument("--lines", type=int, default=188_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--rows", nargs="+", default=ROWS, help="quoted overrides")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.serve:
        serve(given)
    else:
        print_table("Settings | The other checkout, s | This one, s | Change", rows(given))
