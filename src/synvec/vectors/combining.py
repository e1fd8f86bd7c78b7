"""Joining several sets of vectors side by side, and reducing them by PCA."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from synvec.errors import SynvecError, check_number, counted
from synvec.normalize import Normalization
from synvec.vectors.pooling import unit_rows
from synvec.vectors.postprocessing import top_components
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN, Vocabulary

_RIDGE_PENALTY = 1.0  # of the regression that fills in what a part lacks
_SMOOTHING = 1e-3  # the frequency from which a word's weight in a text falls


def check_weights(key: str, weights: Sequence[Any], parts: int) -> None:
    if len(weights) != parts:
        given = f"{counted(len(weights), 'weight')} for {counted(parts, 'part')}"
        raise SynvecError(f"{key} has {given}. Give one for each.")
    for weight in weights:
        check_number(f"Each of {key}", weight)
    if not any(weights):
        raise SynvecError(f"At least one of {key} must be above 0.")


def combined(
    parts: dict[str, WordVectors], weights: Sequence[float], dim: int, by_frequency: bool = True
) -> WordVectors:
    """Join the parts' vectors for all of their words, and reduce them to at most `dim` dimensions.

    Each part is scaled to unit length, centred and scaled again, so that only its weight counts.
    The first part's normalization applies to all words. The result is centred, and its rows then
    get their lengths, so that those leave the cosines alone. If several parts have counted a word,
    the one in which it is most common decides.
    """
    vectors = list(parts.values())
    normalization = vectors[0].normalization
    vocabulary = _union(vectors, normalization)
    ends = np.cumsum([part.dim for part in vectors])
    joined = np.empty((len(vocabulary), ends[-1]), np.float32)
    blocks = np.split(joined, ends[:-1], axis=1)  # each part's columns, as views of `joined`
    ids = [
        _fill_block(block, part, vocabulary, normalization)
        for block, part in zip(blocks, vectors, strict=True)
    ]
    _check_overlap(list(parts), np.array(ids) != UNKNOWN)
    predictions = [_predict_missing(block, joined) for block in blocks]
    for block, predicted, weight in zip(blocks, predictions, weights, strict=True):
        block[~block.any(axis=1)] = predicted
        block *= weight
    mean = joined.mean(axis=0, dtype=np.float64)
    components = top_components(joined, mean, dim).astype(np.float32)
    joined -= mean
    matrix = unit_rows(joined @ components)
    if by_frequency:
        lengths = [
            np.where(own == UNKNOWN, 1, frequency_lengths(part.vocabulary.counts)[own])
            for part, own in zip(vectors, ids, strict=True)
        ]
        matrix *= np.min(lengths, axis=0)[:, None]
    return WordVectors(vocabulary, matrix, normalization)


def frequency_lengths(counts: np.ndarray) -> np.ndarray:
    """Return a length for each word's row: 1 for a rare or uncounted word, less for a common one.

    A text's vector is the mean of its rows, so a row's length is its word's weight. This is the
    square root of the smooth inverse frequency (Arora et al. 2017). The full weight suits
    similarity a little better, but hides the small words that a classifier needs.
    """
    frequencies = counts / max(counts.sum(), 1)
    return np.sqrt(_SMOOTHING / (_SMOOTHING + frequencies), dtype=np.float32)


def _union(parts: list[WordVectors], normalization: Normalization) -> Vocabulary:
    """Return the words of all parts, each with its count in the first part that has it."""
    counts = dict(zip(parts[0].words, parts[0].vocabulary.counts, strict=True))
    for part in parts[1:]:
        for word, count in zip(part.words, part.vocabulary.counts, strict=True):
            if word not in counts:
                counts.setdefault(normalization(word), count)
    return Vocabulary(list(counts), list(counts.values()))


def _fill_block(
    block: np.ndarray, part: WordVectors, vocabulary: Vocabulary, normalization: Normalization
) -> np.ndarray:
    """Fill the part's columns, with zeros where it has no vector. Return its ids of the words."""
    spellings = {normalization(word): word for word in reversed(part.words)}
    words = [word if word in part else spellings.get(word, word) for word in vocabulary.words]
    ids = part.ids(words)
    block[:] = unit_rows(part.matrix[ids])
    block[ids == UNKNOWN] = 0  # the other parts predict these better than its own n-grams would
    has_vector = block.any(axis=1)
    block[has_vector] = unit_rows(block[has_vector] - block[has_vector].mean(axis=0))
    return ids


def _check_overlap(names: list[str], has_word: np.ndarray) -> None:
    is_shared = np.sum(has_word, axis=0) > 1
    for name, in_part in zip(names, has_word, strict=True):
        if len(names) > 1 and not is_shared[in_part].any():
            raise SynvecError(
                f"{name} has no word in common with the other parts, so nothing relates its "
                "vectors to theirs. Combine vectors of one language."
            )


def _predict_missing(block: np.ndarray, joined: np.ndarray) -> np.ndarray:
    """Predict the rows that a part lacks, by a ridge regression from the other parts' columns."""
    lacking = ~block.any(axis=1)
    if not lacking.any():
        return block[:0]
    informative = joined[lacking].any(axis=0)  # never the part's own columns
    known = joined[np.ix_(~lacking, informative)]
    gram = known.T @ known + _RIDGE_PENALTY * np.eye(known.shape[1])
    mapping = np.linalg.solve(gram, known.T @ block[~lacking]).astype(np.float32)
    return joined[np.ix_(lacking, informative)] @ mapping
