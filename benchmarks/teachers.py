"""Classification by `experiment=combined` beside other vectors, and a teacher's words in context.

    python benchmarks/teachers.py --work /tmp/bench --text english.txt.xz VECTORS [VECTORS ...]

Each of VECTORS is a run or a file, such as those that beside_fasttext.py and with_model2vec.py
leave. The second table asks whether a word is better encoded in snippets of the corpus than
alone. It is on dev data, with all outputs centred and reduced as `model=distilled` does.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace

from measuring import argument_parser, lower_case, print_table, tokenised, train
from sentence_transformers import SentenceTransformer

import synvec
from synvec.vectors.combining import combined

CLASSIFICATION = "mr", "cr", "subj", "rt2k"
INTRINSIC = "ws353", "simlex", "men", "rw", "google"


def scores(vectors: synvec.WordVectors, tasks: tuple[str, ...], split: str) -> list[str]:
    found = (
        synvec.task(name, vectors, f"task.{name}.split={split}").run(vectors) for name in tasks
    )
    return [f"{result.score:.3f}" for result in found]


def in_context(arguments: argparse.Namespace) -> Iterator[list[str]]:
    job = *tokenised(lower_case(arguments, arguments.lines)), "model=distilled"
    for snippets in arguments.snippets:
        run = train(arguments, *job, f"model.snippets={snippets}")
        yield [f"model.snippets={snippets}", *scores(run.vectors, INTRINSIC, "dev")]
    teacher = SentenceTransformer(run.record["settings"]["model.teacher"], device="cpu")
    alone = replace(run.vectors, matrix=teacher.encode(list(run.vectors.words), batch_size=512))
    yield ["alone", *scores(combined({"teacher": alone}, [1], run.vectors.dim), INTRINSIC, "dev")]


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--lines", type=int, default=188_000, help="of the text")
    parser.add_argument("--snippets", type=int, nargs="+", default=[1, 2])
    parser.add_argument("vectors", nargs="*")
    given = parser.parse_args()
    rows = ([x, *scores(synvec.WordVectors.load(x), CLASSIFICATION, "all")] for x in given.vectors)
    print_table(" | ".join(["Vectors", *CLASSIFICATION]), rows)
    print_table(" | ".join(["A word is encoded", *INTRINSIC]), in_context(given))
