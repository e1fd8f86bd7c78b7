"""Do a GPU's concurrent updates harm the vectors? Scores beside one CPU thread's.

    python benchmarks/races.py --work /tmp/bench --text english.txt.xz [--gpu]

Without --gpu, the races are simulated on the CPU, which is slow. The rows have no subsampling,
which crowds frequent words most, or lie at the hardest corners of the search spaces. Set
SYNVEC_DATA, or MEN is downloaded.
"""

import argparse
from collections.abc import Iterator

from measuring import argument_parser, lower_case, print_table, tokenised, train

from synvec.errors import Diverged

MODELS = "gbow", "gsg", "cwindow", "ssg", "fasttext", "gsg model.subwords=true"
ROWS = [f"model={model} model.subsample=0" for model in MODELS] + [
    "model=glove model.epochs=5",
    "model=glove model.epochs=5 model.subwords=true",
    "model=gsg optimizer.lr=0.1 model.subsample=0.01",
    "model=gsg optimizer.lr=0.1 model.subsample=0.01 representation=bound",
    "experiment=semantic",
    "experiment=semantic optimizer.lr=0.1 model.subsample=0.001",
    "experiment=syntactic",
]


def score(arguments: argparse.Namespace, *overrides: str) -> float:
    corpus = tokenised(lower_case(arguments, arguments.lines))
    common = "task=[men]", "logger=csv", f"model.epochs={arguments.epochs}"
    try:
        return train(arguments, *corpus, *common, *overrides).scores["men"]
    except Diverged:
        return float("nan")


def rows(arguments: argparse.Namespace) -> Iterator[list[str]]:
    racing = "trainer=gpu" if arguments.gpu else "optimizer._target_=simulated_gpu.SimulatedGPU"
    for row in arguments.rows:
        alone, raced = (score(arguments, *row.split(), way) for way in ("threads=1", racing))
        yield [row, f"{alone:.3f}", f"{raced:.3f}", f"{raced - alone:+.3f}"]


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--gpu", action="store_true", help="race on a real one")
    parser.add_argument("--lines", type=int, default=93_750, help="of the text")
    parser.add_argument("--epochs", type=int, default=2, help="unless a row sets its own")
    parser.add_argument("rows", nargs="*", default=ROWS, help="quoted overrides")
    print_table("Settings | MEN, one thread | With races | Gap", rows(parser.parse_args()))
