"""Averaging the vectors of words into one vector for each text, a batch of texts at a time."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

import numpy as np

from synvec.errors import SynvecError

Text = str | Iterable[str]

_BATCH_SIZE = 1 << 21  # in characters, or in tokens where a text is a list


def in_batches(texts: Iterable[Text]) -> Iterator[list[Any]]:
    """Yield the texts in batches of bounded size, each of strings only or of lists of tokens."""
    is_table = hasattr(texts, "columns")  # it would give the names of its columns
    if is_table or isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable):
        raise SynvecError(
            f"Expected several texts, such as a list or one column; got a {type(texts).__name__}."
        )
    from synvec.corpus.tokenize.passages import in_groups

    checked = (text if isinstance(text, str) else _tokens(text, n) for n, text in enumerate(texts))
    for _, of_one_type in groupby(checked, type):
        yield from in_groups(of_one_type, _BATCH_SIZE)


def count_items(lists: Any) -> tuple[list[Any], Any]:
    """Return the distinct items of some lists, and a sparse matrix with each list's counts."""
    import pyarrow
    from scipy.sparse import csr_array

    lists = pyarrow.array(lists)
    encoded = lists.flatten().dictionary_encode()
    entries = np.ones(len(encoded), np.float32), np.array(encoded.indices), np.array(lists.offsets)
    items = np.array(encoded.dictionary).tolist()
    return items, csr_array(entries, shape=(len(lists), len(items)))


def means(counts: Any, rows: np.ndarray, has_vector: np.ndarray) -> np.ndarray:
    """Return the mean of the rows that each text counts, or zeros if none is a vector."""
    sums = counts @ rows
    sums /= np.maximum(counts @ has_vector, 1)[:, None]
    return sums


def unit_rows(rows: np.ndarray) -> np.ndarray:
    """Scale each row to length one. A row of zeros stays zeros."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]  # which needs no copy
    return rows / np.where(lengths > 0, lengths, 1)


def without_surrogates(texts: list[str]) -> list[str]:
    """Put `?` for each half of a character, as where a post was cut, which Rust cannot read."""
    return [text if text.isascii() else text.encode(errors="replace").decode() for text in texts]


def _tokens(text: object, index: int) -> list[str]:
    if isinstance(text, Iterable) and not isinstance(text, Mapping):
        tokens = list(text)
        if all(isinstance(token, str) for token in tokens):
            return without_surrogates(tokens)
    raise SynvecError(
        f"The text at position {index} is neither a string nor a list of strings: "
        f"{text!r:.60}. Give '' for a missing text."
    )
