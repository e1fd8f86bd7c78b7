"""The speed of `embed`, and of our export in model2vec, beside model2vec with a model of its own.

    python benchmarks/embedding.py DATA/texts [MODEL2VEC_FOLDER]

The short texts are 20,000 of STS-B and Banking77, and the long ones are Cranfield's abstracts.
Speed does not depend on a table's values, so the tables are random. Ours has the words of the
texts and of the teacher. Without a folder, model2vec's has the teacher's tokenizer.

The last two rows show what bounds an export. model2vec has a fast path for BERT's tokenizer only.
One row has that same tokenizer, wrapped so that model2vec does not recognise it. The other has the
least that any other tokenizer can do, which is to split at spaces.
"""

import csv
import json
import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

os.environ["RAYON_NUM_THREADS"] = "1"

import numpy as np
from model2vec import StaticModel
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from synvec.corpus.tokenize.prose import tokenize_prose
from synvec.normalize import Normalization
from synvec.vectors.export import export
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import Vocabulary

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
REPEATS = 10


def read_texts(data: Path) -> dict[str, list[str]]:
    def rows(name: str) -> list[list[str]]:
        with (data / name).open(newline="", encoding="utf-8") as file:
            return list(csv.reader(file))

    sentences = [text for row in rows("stsb/stsb-en-train.csv") for text in row[:2]]
    questions = [row[0] for row in rows("banking77/train.csv")[1:]]
    lines = (data / "cranfield" / "corpus.jsonl").read_text("utf-8").splitlines()
    abstracts = [json.loads(line)["text"] for line in lines]
    return {"short": sentences[:10_000] + questions[:10_000], "long": abstracts}


def random_rows(count: int, dim: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal((count, dim), np.float32)


def static_model(tokenizer: Tokenizer, dim: int = 256) -> StaticModel:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return StaticModel(random_rows(tokenizer.get_vocab_size(), dim), tokenizer)


def our_vectors(texts: list[str], teacher: Tokenizer, dim: int) -> WordVectors:
    rule = Normalization(lowercase=True)
    counts = Counter(rule(tokenize_prose("\n".join(texts), "en")).split())
    counts.update(sorted(filter(str.isalnum, teacher.get_vocab())))
    words = [word for word, _ in counts.most_common()]
    return WordVectors(Vocabulary(words), random_rows(len(words), dim), rule)


def whole_texts(model: StaticModel) -> Callable[[list[str]], np.ndarray]:
    return lambda texts: model.encode(texts, max_length=None)


def cpu_seconds(embed: Callable[[list[str]], np.ndarray], texts: list[str]) -> float:
    """Return the best of a few times, after a first call has built the tokenizer."""
    embed(texts[:1])
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        embed(texts)
        times.append(time.process_time() - start)
    return min(times)


def main(data: str, folder: str | None = None) -> None:
    sets = read_texts(Path(data))
    teacher = Tokenizer.from_pretrained(TEACHER)
    own = StaticModel.from_pretrained(folder) if folder else static_model(teacher)
    vectors = our_vectors([*sets["short"], *sets["long"]], teacher, own.dim)
    with tempfile.TemporaryDirectory() as scratch:
        export(vectors, "hub", Path(scratch) / "hub")
        exported = StaticModel.from_pretrained(Path(scratch) / "hub")

    wrapped = Tokenizer.from_str(teacher.to_str())
    wrapped.normalizer = normalizers.Sequence([wrapped.normalizer])
    spaces = Tokenizer(models.WordLevel(teacher.get_vocab(), "[UNK]"))
    spaces.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    methods = {
        "model2vec, its own model": whole_texts(own),
        "`embed`": vectors.embed,
        "model2vec, our export": whole_texts(exported),
        "model2vec, its own without the fast path": whole_texts(static_model(wrapped, own.dim)),
        "model2vec, splitting at spaces only": whole_texts(static_model(spaces, own.dim)),
    }
    print(f"{len(vectors):,} words, {own.dim} columns, one thread, the best of {REPEATS}\n")
    titles = [f"{len(texts):,} {name} texts, CPU s | speed" for name, texts in sets.items()]
    print(f"| | {' | '.join(titles)} |\n|---|--:|--:|--:|--:|")
    reference = None
    for name, embed in methods.items():
        times = [cpu_seconds(embed, texts) for texts in sets.values()]
        reference = reference or times
        cells = [f"{t:.3f} | {first / t:.2f}" for t, first in zip(times, reference, strict=True)]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
