"""A synthetic treebank, on which every context and task runs offline in seconds."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from synvec.corpus.base import Corpus
from synvec.corpus.encode.spans import SentenceSpans, Trees, as_strings
from synvec.corpus.flaws import Flaws
from synvec.corpus.readers.grammar import Grammar, ToySentence
from synvec.errors import check_integer

_SENTENCES_A_BATCH = 10_000


class ToyCorpus(Corpus):
    name = origin = "synthetic-toy"

    def __init__(self, *, size: int, seed: int, **shared: Any) -> None:
        super().__init__(**shared)
        check_integer("corpus.size", size)
        check_integer("corpus.seed", seed, minimum=0)
        self.size = size
        self.seed = seed

    def files(self) -> list[Path]:
        return []

    def reader_settings(self) -> dict[str, Any]:
        return {"format": "toy", "size": self.size, "seed": self.seed}

    def batches(self, flaws: Flaws, threads: int) -> Iterator[SentenceSpans]:
        remaining = toy_sentences(self.size, self.seed)
        while sentences := list(islice(remaining, _SENTENCES_A_BATCH)):
            words, tags, heads, relations = zip(*sentences, strict=True)
            trees = Trees(
                np.concatenate(heads) - 1, as_strings(chain(*relations)), as_strings(chain(*tags))
            )
            yield replace(SentenceSpans.of(words), trees=trees)


def toy_sentences(size: int, seed: int) -> Iterator[ToySentence]:
    """Yield whole sentences until there are at least `size` tokens."""
    grammar = Grammar(seed)
    while size > 0:
        sentence = grammar.sentence()
        yield sentence
        size -= len(sentence.words)
