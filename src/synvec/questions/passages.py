"""The sentences that best show how a group uses a word."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from synvec.corpus.documents import Documents
from synvec.corpus.encode.transcript import Types
from synvec.disk.store import CacheEntry
from synvec.questions.groups import Groups
from synvec.questions.uses import Uses, unit_rows

_REACH = 40  # tokens on each side of the word, in a very long sentence


def passages(
    uses: Uses, groups: Groups, rows: np.ndarray, count: int, text: CacheEntry, documents: Documents
) -> Iterator[dict[str, Any]]:
    """Yield the sentences least like the other group's or, with one group, the most typical."""
    spellings = Types.load(text.path).spellings
    tokens = np.memmap(text.path / "tokens.bin", "<i4", "r")
    sentence_numbers = np.where(groups.of_sentence < 0, -1, np.arange(len(groups.of_sentence)))
    for row in rows:
        word = uses.vectors.words[row]
        sentences, _, totals = uses.by_unit(row, sentence_numbers)
        vectors = unit_rows(totals)
        for group, name in enumerate(groups.names):
            own = groups.of_sentence[sentences] == group
            leaning = _mean(vectors[own]) - _mean(vectors[~own])
            for sentence in sentences[own][np.argsort(-vectors[own] @ leaning)[:count]]:
                words = spellings[
                    tokens[uses.offsets[sentence] : uses.offsets[sentence + 1]]
                ].strings()
                line = {"word": word, "group": name, "passage": _around(words, word, uses)}
                for key, value in documents.metadata(uses.document_of[sentence]).items():
                    line.setdefault(key, value)
                yield line


def _mean(vectors: np.ndarray) -> np.ndarray:
    return vectors.sum(axis=0) / max(len(vectors), 1)


def _around(tokens: list[str], word: str, uses: Uses) -> str:
    """Return a sentence's text, cut to the tokens around the word if it is very long."""
    sought = word, word.partition("_")[0]  # a phrase is found by its first word
    places = (n for n, token in enumerate(tokens) if uses.vectors.normalization(token) in sought)
    place = next(places, 0)
    if place + _REACH + 1 < len(tokens):
        tokens = [*tokens[: place + _REACH + 1], "..."]
    if place > _REACH:
        tokens = ["...", *tokens[place - _REACH :]]
    return " ".join(tokens)
