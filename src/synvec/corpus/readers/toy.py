"""A synthetic treebank, on which every context and task runs offline in seconds."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from synvec.corpus.base import Corpus
from synvec.corpus.encode.spans import SentenceSpans
from synvec.corpus.flaws import Flaws
from synvec.corpus.readers.grammar import Grammar, ToySentence
from synvec.errors import check_integer

_SENTENCES_A_BATCH = 10_000


class ToyCorpus(Corpus):
    name = "synthetic-toy"

    def __init__(self, *, size: int, seed: int, **shared: Any) -> None:
        super().__init__(**shared)
        check_integer("corpus.size", size)
        check_integer("corpus.seed", seed, minimum=0)
        self.size, self.seed = size, seed

    def files(self) -> list[Path]:
        return []

    def reader_settings(self) -> dict[str, Any]:
        return {"format": "toy", "size": self.size, "seed": self.seed}

    def batches(self, flaws: Flaws, threads: int) -> Iterator[SentenceSpans]:
        remaining = toy_sentences(self.size, self.seed)
        while sentences := list(islice(remaining, _SENTENCES_A_BATCH)):
            plain = SentenceSpans.of([sentence.words for sentence in sentences])
            heads = np.concatenate([sentence.heads for sentence in sentences]) - 1
            relations = SentenceSpans.of([sentence.relations for sentence in sentences]).words
            tags = SentenceSpans.of([sentence.tags for sentence in sentences]).words
            yield SentenceSpans(plain.words, plain.lengths, heads, relations, tags)


def toy_sentences(size: int, seed: int) -> Iterator[ToySentence]:
    """Sentences until there are `size` tokens; the last one is finished."""
    grammar = Grammar(seed)
    while size > 0:
        yield (sentence := grammar.sentence())
        size -= len(sentence.words)


def write_conllu(sentences: Iterable[ToySentence], path: Path) -> None:
    """Chunk and entity tags go in the MISC column."""
    with path.open("w", encoding="utf-8") as stream:
        stream.write("# synthetic: drawn from synvec's toy grammar\n")
        for sentence in sentences:
            stream.writelines([*_rows(sentence), "\n"])


def _rows(sentence: ToySentence) -> Iterator[str]:
    columns = zip(*vars(sentence).values(), strict=True)
    for number, (word, tag, head, relation, chunk, entity) in enumerate(columns, start=1):
        misc = f"Chunk={chunk}|NER={entity}"
        yield f"{number}\t{word}\t{word}\t{tag}\t_\t_\t{head}\t{relation}\t_\t{misc}\n"
