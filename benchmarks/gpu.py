"""Time and score models on a GPU, beside the same machine's CPU.

    python benchmarks/gpu.py --work /tmp/bench --text english.txt.xz --threads 16

The speed is that of all training steps, with the making of batches. Scores are on WordSim353,
SimLex-999 and the Google analogies, which need no download.
"""

import argparse
from collections.abc import Iterator

from measuring import argument_parser, lower_case, print_table, tokenised, train

MODELS = "gsg", "gbow", "glove", "ssg", "cwindow", "fasttext"
ROWS = [f"model={model} model.dim={dim}" for dim in (100, 300) for model in MODELS]
ROWS += [f"model=won model.subwords={flag} +trainer.max_steps=300" for flag in ("false", "true")]
TASKS = ("ws353", "simlex", "google")


def rows(arguments: argparse.Namespace) -> Iterator[list[str]]:
    corpus = *tokenised(lower_case(arguments, arguments.lines)), "corpus.min_count=10"
    for row in arguments.rows:
        cells = [row]
        for trainer in arguments.trainers:
            settings = *row.split(), f"trainer={trainer}", "logger=csv"
            train(arguments, "corpus=toy", *settings, "model.epochs=1")  # compiles the kernels
            run = train(arguments, *corpus, *settings, f"task=[{','.join(TASKS)}]")
            record, scores = run.record, (f"{run.scores[task]:.3f}" for task in TASKS)
            speed = f"{record['metrics']['train/tokens_per_second'] / 1e6:.2f}"
            cells += [
                record["hardware"]["gpu"] or record["hardware"]["cpu"],
                speed,
                " ".join(scores),
            ]
        yield cells


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--trainers", nargs="+", default=["gpu", "cpu"])
    parser.add_argument("--lines", type=int, help="use only this many lines of the text")
    parser.add_argument("--rows", nargs="+", default=ROWS, help="quoted overrides")
    given = parser.parse_args()
    columns = ["Device", "M tokens a second", " ".join(TASKS)] * len(given.trainers)
    print_table(" | ".join(["Settings", *columns]), rows(given))
