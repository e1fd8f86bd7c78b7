"""Measure whether a GPU's concurrent updates harm the vectors, beside one CPU thread's scores.

    python benchmarks/races.py --work /tmp/bench --text english.txt.xz [--gpu]

Without --gpu, the races are simulated on the CPU, which is slow. The settings are the defaults,
some without subsampling, where frequent words race most, and the search spaces' hardest corners.
Set SYNVEC_DATA, or MEN is downloaded.
"""

import argparse
from collections.abc import Iterator

from measuring import argument_parser, lower_case, print_table, tokenised, train

from synvec.errors import Diverged

ROWS = [f"model={model}" for model in ("gsg", "gbow", "fasttext")]
ROWS += ["experiment=semantic", "experiment=syntactic", "model=glove context.window=5"]
ROWS += [f"model={model} context.window=5 model.subsample=0" for model in ("gsg", "gbow")]
ROWS += [
    "model=cwindow model.subsample=0",
    "model=gsg context.window=5 optimizer.lr=0.1 model.subsample=0.01",
    "experiment=semantic optimizer.lr=0.1 model.subsample=0.001",
]


def score(arguments: argparse.Namespace, *overrides: str) -> float:
    corpus = tokenised(lower_case(arguments, arguments.lines))
    common = "task=[men]", "logger=csv", f"model.epochs={arguments.epochs}"
    try:
        return train(arguments, *corpus, *common, *overrides).scores["men"]
    except Diverged:
        return float("nan")


def rows(arguments: argparse.Namespace) -> Iterator[list[str]]:
    for row in arguments.rows:
        simulation = (
            "simulated_gpu.SimulatedGPU" if "glove" in row else "compiled_races.CompiledRaces"
        )
        racing = "trainer=gpu" if arguments.gpu else f"optimizer._target_={simulation}"
        alone, raced = (score(arguments, *row.split(), way) for way in ("threads=1", racing))
        yield [row, f"{alone:.3f}", f"{raced:.3f}", f"{raced - alone:+.3f}"]


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--gpu", action="store_true", help="race on a real one")
    parser.add_argument("--lines", type=int, default=93_750, help="of the text")
    parser.add_argument("--epochs", type=int, default=2, help="unless a row sets its own")
    parser.add_argument("rows", nargs="*", default=ROWS, help="quoted overrides")
    print_table("Settings | MEN, one thread | With races | Gap", rows(parser.parse_args()))
