"""Joining several sets of vectors side by side, and reducing them by PCA."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from synvec.errors import SynvecError, check_number, counted
from synvec.normalize import Normalization
from synvec.vectors.postprocessing import top_components
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN, Vocabulary

_PENALTY = 1.0  # of the regression that fills in what a part lacks


def check_weights(key: str, weights: Sequence[Any], parts: int) -> None:
    if len(weights) != parts:
        given = f"{counted(len(weights), 'weight')} for {counted(parts, 'part')}"
        raise SynvecError(f"{key} has {given}. Give one for each.")
    for weight in weights:
        check_number(f"Each of {key}", weight)
    if not any(weights):
        raise SynvecError(f"At least one of {key} must be above 0.")


def combined(parts: dict[str, WordVectors], weights: Sequence[float], dim: int) -> WordVectors:
    """All the parts' words, in `dim` dimensions at most, under the first part's rule for case.

    Each part is scaled to unit length, centred and scaled again, so that only its weight counts.
    """
    rule = next(iter(parts.values())).normalization
    vocabulary = _union(list(parts.values()), rule)
    joined = np.empty((len(vocabulary), sum(part.dim for part in parts.values())), np.float32)
    blocks = np.split(joined, np.cumsum([part.dim for part in parts.values()])[:-1], axis=1)
    listed = [_place(*each, vocabulary, rule) for each in zip(parts.values(), blocks, strict=True)]
    _check_overlap(list(parts), np.array(listed))
    for block, guess in [(block, _predicted(block, joined)) for block in blocks]:
        block[~block.any(axis=1)] = guess
    for block, weight in zip(blocks, weights, strict=True):
        block *= weight
    mean = joined.mean(axis=0, dtype=np.float64)
    components = top_components(joined, mean, min(dim, joined.shape[1])).astype(np.float32)
    return WordVectors(vocabulary, joined @ components, rule)


def _union(parts: list[WordVectors], rule: Normalization) -> Vocabulary:
    counts = dict(zip(parts[0].words, parts[0].vocabulary.counts.tolist(), strict=True))
    for part in parts[1:]:
        for word, count in zip(part.words, part.vocabulary.counts.tolist(), strict=True):
            counts.setdefault(word if word in counts else rule(word), count)
    return Vocabulary(list(counts), list(counts.values()))


def _place(
    part: WordVectors, block: np.ndarray, vocabulary: Vocabulary, rule: Normalization
) -> np.ndarray:
    """Fill the part's columns, with zeros where it has no vector. Returns the words it lists."""
    spellings = {rule(word): word for word in reversed(part.words)}
    words = [word if word in part else spellings.get(word, word) for word in vocabulary.words]
    block[:] = _unit(part.look_up(words))
    has_vector = block.any(axis=1)
    centred = _unit(block[has_vector] - block[has_vector].mean(axis=0))
    block[has_vector] = centred
    return part.ids(words) != UNKNOWN


def _check_overlap(names: list[str], listed: np.ndarray) -> None:
    for name, own in zip(names, listed, strict=True):
        if len(names) > 1 and not (listed.sum(axis=0) > 1)[own].any():
            raise SynvecError(
                f"{name} has no word in common with the other parts, so nothing relates its "
                "vectors to theirs. Combine vectors of one language."
            )


def _predicted(block: np.ndarray, joined: np.ndarray) -> np.ndarray:
    """The rows that a part lacks, by a ridge regression from the other parts' columns."""
    lacking = ~block.any(axis=1)
    if not lacking.any():
        return block[:0]
    informative = joined[lacking].any(axis=0)  # never the part's own columns
    known = joined[np.ix_(~lacking, informative)]
    gram = known.T @ known + _PENALTY * np.eye(known.shape[1])
    mapping = np.linalg.solve(gram, known.T @ block[~lacking]).astype(np.float32)
    return joined[np.ix_(lacking, informative)] @ mapping


def _unit(rows: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)
