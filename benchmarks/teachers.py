"""Classification by `experiment=combined` beside other vectors, and a teacher's words in context.

    python benchmarks/teachers.py --work /tmp/bench --text english.txt.xz VECTORS [VECTORS ...]

Each of VECTORS is a run or a file, such as those that beside_fasttext.py and with_model2vec.py
leave. The second table asks whether a word is better encoded in five of its own sentences than
alone. It is on dev data, with the teacher's outputs centred as `model=distilled` centres them.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import torch
from measuring import argument_parser, lower_case, print_table

import synvec
from synvec.normalize import Normalization
from synvec.sources.teacher import find_teacher
from synvec.vectors.combining import combined
from synvec.vocabulary import Vocabulary

CLASSIFICATION, SIMILARITY = ("mr", "cr", "subj", "rt2k"), ("ws353", "simlex", "men")
SENTENCES, REACH = 5, 8


def scores(vectors: synvec.WordVectors, tasks: tuple[str, ...], split: str) -> list[str]:
    found = (
        synvec.task(name, vectors, f"task.{name}.split={split}").run(vectors) for name in tasks
    )
    return [f"{result.score:.3f}" for result in found]


def in_context(arguments: argparse.Namespace) -> Iterator[list[str]]:
    nothing = synvec.WordVectors(Vocabulary([]), np.zeros((0, 1)), Normalization())
    wanted, uses = set(), defaultdict(list)
    for name in SIMILARITY:
        (task := synvec.task(name, nothing, f"task.{name}.split=dev")).prepare()
        wanted |= {word.lower() for word in task.needed_words()}
    lines = lower_case(arguments, arguments.lines).read_text("utf-8").splitlines()
    for tokens in (lines[n].split() for n in np.random.default_rng(0).permutation(len(lines))):
        for place, word in enumerate(tokens):
            if word in wanted and len(uses[word]) < SENTENCES:
                start = max(place - REACH, 0)
                uses[word].append((tokens[start : place + REACH + 1], place - start))
    teacher, words = find_teacher(arguments.teacher, None), sorted(uses)
    alone, (tokenizer, encoder) = teacher.encode(words, "cpu", arguments.threads), teacher.load()
    within = np.zeros_like(alone)
    for row, word in enumerate(words):
        sentences, places = zip(*uses[word], strict=True)
        batch = tokenizer([*sentences], is_split_into_words=True, padding=True, return_tensors="pt")
        own = torch.tensor(
            [[x == place for x in batch.word_ids(n)] for n, place in enumerate(places)]
        )
        with torch.inference_mode():
            within[row] = encoder(**batch)[0][own].mean(dim=0)
    ways = {"alone": [alone], "in its sentences": [within], "both, joined": [alone, within]}
    for name, matrices in ways.items():
        parts = (synvec.WordVectors(Vocabulary(words), x, Normalization(True)) for x in matrices)
        vectors = combined(dict(zip("ab", parts, strict=False)), [1] * len(matrices), 300)
        yield [name, *scores(vectors, SIMILARITY, "dev")]


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--lines", type=int, default=188_000, help="of the text")
    parser.add_argument("--teacher", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("vectors", nargs="*")
    given = parser.parse_args()
    rows = ([x, *scores(synvec.WordVectors.load(x), CLASSIFICATION, "all")] for x in given.vectors)
    print_table(" | ".join(["Vectors", *CLASSIFICATION]), rows)
    print_table(" | ".join(["A word is encoded", *SIMILARITY]), in_context(given))
