"""The scores of vectors trained with each peer's settings, by a scorer that is not ours.

    python benchmarks/quality.py --work /tmp/bench --text english.txt.xz --scorer score.py [ROW ...]

The scorer is a Python script that takes a word2vec text file, and prints names and scores in
turn. Finished rows are not trained again.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from measuring import (
    AS_PEERS,
    argument_parser,
    lower_case,
    outside_scores,
    print_table,
    tokenised,
    train,
)

from synvec.vectors.export import export

SCORES = ("ws353", "simlex", "men", "google", "pos")
FIVE_EPOCHS = " ".join([*AS_PEERS, "model.epochs=5"])
# word2vec exports its input vectors, which here are the contexts'.
AS_WORD2VEC = f"{FIVE_EPOCHS} context.close_gaps=true model.export=context"
ROWS = {
    "gsg": f"model=gsg {AS_WORD2VEC}",
    "gsg-window-2": f"model=gsg {AS_WORD2VEC} context.window=2",
    "gbow": f"model=gbow {AS_WORD2VEC}",
    "gbow-span-4": f"model=gbow {AS_WORD2VEC} model.negative_span=4",
    "glove": f"model=glove {FIVE_EPOCHS} model.epochs=15 context.close_gaps=true "
    "context.weighting=harmonic",
    "ssg": f"model=ssg {FIVE_EPOCHS} context.window=2",
    "cwindow": f"model=cwindow {FIVE_EPOCHS} context.window=2",
    "won": "model=won model.epochs=6 postprocess.center=false",
    "gsg-as-li": f"model=gsg {FIVE_EPOCHS}",
    "gbow-as-li": f"model=gbow {FIVE_EPOCHS}",
    "gsg-two-processes": f"model=gsg {AS_WORD2VEC} trainer=ddp_cpu threads=1",
}


def rows(arguments: argparse.Namespace) -> Iterator[list[str]]:
    corpus = *tokenised(lower_case(arguments)), "corpus.min_count=10"
    for name in arguments.rows:
        run = train(arguments, *corpus, *ROWS.get(name, name).split())
        export(run.vectors, "word2vec", file := arguments.work / "vectors.txt")
        scores = outside_scores(arguments.scorer, file, *["--dev"] * arguments.dev)
        yield [name, f"{run.record['timings']['train']:.0f}", *(scores[key] for key in SCORES)]


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--scorer", type=Path, required=True)
    parser.add_argument("--dev", action="store_true", help="pass --dev on: use it while tuning")
    parser.add_argument("rows", nargs="*", default=ROWS, help="names of rows, or quoted overrides")
    print_table(" | ".join(["Row", "Seconds", *SCORES]), rows(parser.parse_args()))
