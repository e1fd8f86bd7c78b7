"""Measure what general vectors gain and lose when training continues on a field's own text.

    python benchmarks/continuing.py --work /tmp/bench --text english.txt.xz --reviews reviews.txt

`--reviews` is tokenised text of film reviews, without labels. The sentiment tasks stand for the
field, and MEN for general knowledge. Set SYNVEC_DATA, or their data is downloaded.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from measuring import argument_parser, lower_case, print_table, tokenised, train

LINES = 188_000
TASKS = "mr", "rt2k", "men"


def rows(arguments: argparse.Namespace) -> Iterator[list[str]]:
    recipe = "experiment=semantic", f"task=[{','.join(TASKS)}]", "logger=csv"
    general = train(arguments, *tokenised(lower_case(arguments, LINES)), *recipe)
    field = *tokenised(arguments.reviews), *recipe
    continued = *field, f"model.init_from={general.path}"
    runs = {
        "General text alone": general,
        "Reviews alone": train(arguments, *field),
        "General text, then reviews": train(arguments, *continued),
        "The same, with the old words frozen": train(arguments, *continued, "model.freeze=true"),
    }
    for name, run in runs.items():
        results = [run.results[task] for task in TASKS]
        cells = ("{:.3f} ({:.3f} to {:.3f})".format(r["score"], *r["interval"]) for r in results)
        yield [name, f"{len(run.vectors):,}", *cells]


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--reviews", type=Path, required=True)
    print_table(" | ".join(["Trained on", "Words", *TASKS]), rows(parser.parse_args()))
