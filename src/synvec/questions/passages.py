"""The sentences that best show how a group uses a word."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from synvec.corpus.documents import Documents
from synvec.corpus.encode.transcript import Types
from synvec.disk.store import Entry
from synvec.questions.groups import Groups
from synvec.questions.uses import Uses

_REACH = 40  # tokens on each side of the word, in a very long sentence


def passages(
    uses: Uses, groups: Groups, rows: np.ndarray, count: int, text: Entry, documents: Documents
) -> Iterator[dict[str, Any]]:
    """With two groups, those that lean furthest from the other's uses; else the most typical."""
    spellings = Types.load(text.path).spellings
    tokens, offsets = (
        np.memmap(text.path / f"{name}.bin", kind, "r")
        for name, kind in (("tokens", "<i4"), ("offsets", "<i8"))
    )
    each_apart = np.where(groups.of_sentence < 0, -1, np.arange(len(groups.of_sentence)))
    for row in rows:
        word, (sentences, counts, totals) = uses.vectors.words[row], uses.by_unit(row, each_apart)
        owners, vectors = groups.of_sentence[sentences], totals / counts[:, None]
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        for group, name in enumerate(groups.names):
            own, other = owners == group, owners != group
            leaning = _mean(vectors[own]) - _mean(vectors[other])
            for sentence in sentences[own][np.argsort(-vectors[own] @ leaning)[:count]]:
                words = spellings[tokens[offsets[sentence] : offsets[sentence + 1]]].strings()
                document = documents.bounds.searchsorted(sentence, "right") - 1
                line = {"word": word, "group": name, "passage": _around(words, word, uses)}
                metadata = {key: values[document] for key, values in documents.columns.items()}
                yield line | {key: x for key, x in metadata.items() if key not in line}


def _mean(vectors: np.ndarray) -> np.ndarray:
    return vectors.sum(axis=0) / max(len(vectors), 1)


def _around(tokens: list[str], word: str, uses: Uses) -> str:
    starts = word, word.partition("_")[0]  # a phrase's first word
    places = (n for n, token in enumerate(tokens) if uses.vectors.normalization(token) in starts)
    place = next(places, 0)
    start, stop = max(place - _REACH, 0), place + _REACH + 1
    return " ".join(["..."] * (start > 0) + tokens[start:stop] + ["..."] * (stop < len(tokens)))
