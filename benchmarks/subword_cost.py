"""What subwords add to each model's time of training, on an idle machine.

python benchmarks/subword_cost.py --work /tmp/bench --text english.txt.xz
"""

import argparse
from collections.abc import Iterator

from measuring import argument_parser, lower_case, print_table, tokenised, train_afresh

LINES = 188_000
SPARSE = "sgns", "gsg", "gbow", "gbow model.export=context", "glove"
SPARSE = *(f"{model} context.window=5" for model in SPARSE), "ssg", "cwindow"
ROWS = [f"model={model} model.epochs=2 model.subsample=1e-4" for model in SPARSE]
ROWS += [f"model={model} +trainer.max_steps=100" for model in ("won", "lstmlm")]


def rows(arguments: argparse.Namespace) -> Iterator[list[str]]:
    corpus = tokenised(lower_case(arguments, LINES))
    for row in arguments.rows:
        seconds = []
        for subwords in ("model.subwords=false", "model.subwords=true"):
            settings = *row.split(), subwords, "logger=csv"
            train_afresh(arguments, "corpus=toy", *settings, "model.epochs=1")  # loads the kernels
            record = train_afresh(arguments, *corpus, *settings)
            seconds.append(record["metrics"]["train/seconds"])
        yield [row, *(f"{x:.1f}" for x in (*seconds, seconds[1] / seconds[0]))]


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("rows", nargs="*", default=ROWS, help="quoted overrides")
    print_table("Model | Without, s | With subwords, s | Ratio", rows(parser.parse_args()))
