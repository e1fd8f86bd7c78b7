"""Check and time every model on a GPU beside the CPU path.

    python benchmarks/gpu.py --work /tmp/bench --text english.txt.xz --threads 16

Scores are on WordSim353, SimLex-999 and the Google analogies, which need no download. The aim
for GSG on an H100 is 40M tokens a second, with each score within 0.02 of the CPU's. Further
overrides, such as optimizer.in_flight=4096, go to the sparse models.
"""

import argparse
from collections.abc import Iterator

from measuring import argument_parser, lower_case, print_table, tokenised, train

SPARSE = ("gsg", "gbow", "glove", "ssg", "cwindow")
TASKS = ("ws353", "simlex", "google")


def rows(arguments: argparse.Namespace) -> Iterator[list[str]]:
    corpus = *tokenised(lower_case(arguments, arguments.lines)), "corpus.min_count=10"
    for model in arguments.models:
        own = arguments.overrides if model in SPARSE else ["model.epochs=1"]
        settings = f"model={model}", "model.dim=128", "context.window=5", *own
        reference = None
        for trainer in ("cpu", arguments.trainer):
            train(arguments, "corpus=toy", *settings, f"trainer={trainer}")  # compiles the kernels
            tasks = f"task=[{','.join(TASKS)}]"
            run = train(arguments, *corpus, *settings, tasks, f"trainer={trainer}")
            record, scores = run.record, [run.scores[task] for task in TASKS]
            reference = reference or scores
            gap = max(abs(a - b) for a, b in zip(scores, reference, strict=True))
            speed = f"{record['metrics']['train/tokens_per_second']:,.0f}"
            device = record["hardware"]["gpu"] or record["hardware"]["cpu"]
            yield [model, device, record["path"], speed, *(f"{x:.3f}" for x in [*scores, gap])]


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--models", nargs="+", default=[*SPARSE, "won", "lstmlm"])
    parser.add_argument("--trainer", default="gpu", help="what to set beside trainer=cpu")
    parser.add_argument("--lines", type=int, help="use only this many lines of the text")
    parser.add_argument("overrides", nargs="*")
    header = " | ".join(["Model", "Device", "Path", "Tokens a second", *TASKS, "Largest gap"])
    print_table(header, rows(parser.parse_args()))
