"""Splitting texts into words, and averaging the words' vectors into one vector for each text."""

from collections.abc import Callable, Container, Iterable, Mapping
from functools import cache
from itertools import chain, islice

import numpy as np

from synvec.errors import SynvecError
from synvec.normalize import Normalization

Text = str | Iterable[str]

_TEXTS_AT_ONCE = 1000


class Splitter:
    """Splits a text into words as the vectors' corpus was split, and joins its phrases.

    If that corpus came tokenised, a piece between spaces stays whole if the vectors know it.
    """

    def __init__(self, normalization: Normalization, language: str, known: Container[str]) -> None:
        self._normalization = normalization
        self._language = language
        self._known = known
        self._split_piece = cache(self._split_new_piece)

    def __call__(self, text: Text) -> list[str]:
        if not isinstance(text, str):
            return self._normalization.joined(list(text))
        if self._normalization.tokenizer == "prose":
            sentences = [line.split() for line in self._tokenize(text).split("\n")]
        else:
            sentences = [
                [word for piece in line.split() for word in self._split_piece(piece)]
                for line in text.splitlines()
            ]
        return [word for sentence in sentences for word in self._normalization.joined(sentence)]

    def _split_new_piece(self, piece: str) -> list[str]:
        return [piece] if piece in self._known else self._tokenize(piece).split()

    def _tokenize(self, text: str) -> str:
        from synvec.corpus.tokenize.prose import tokenize_prose

        return tokenize_prose(str(text), self._language)


def embed_texts(
    texts: Iterable[Text], split: Splitter, look_up: Callable[[list[str]], np.ndarray]
) -> np.ndarray:
    """Return the mean of each text's vectors. `look_up` gives zeros for a word that has none."""
    is_table = hasattr(texts, "columns")  # it would give the names of its columns
    if is_table or isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable):
        raise SynvecError(
            f"Expected several texts, such as a list or one column; got a {type(texts).__name__}."
        )
    token_lists = (split(_checked(text, index)) for index, text in enumerate(texts))
    means = [look_up([])]  # so that no texts give a matrix of no rows
    while batch := list(islice(token_lists, _TEXTS_AT_ONCE)):
        means.append(_means(batch, look_up))
    return np.vstack(means)


def _means(texts: list[list[str]], look_up: Callable[[list[str]], np.ndarray]) -> np.ndarray:
    from scipy.sparse import csr_array

    columns: dict[str, int] = {}
    tokens = [columns.setdefault(token, len(columns)) for token in chain.from_iterable(texts)]
    entries = np.ones(len(tokens), np.float32), tokens, np.cumsum([0, *map(len, texts)])
    bags = csr_array(entries, shape=(len(texts), len(columns)))
    vectors = look_up(list(columns))
    n_known = bags @ vectors.any(axis=1)
    return bags @ vectors / np.maximum(n_known, 1)[:, None]


def _checked(text: object, index: int) -> Text:
    """Return the text as a string or a list of tokens, and refuse anything else."""
    if isinstance(text, str):
        return text
    if isinstance(text, Iterable) and not isinstance(text, Mapping):
        tokens = list(text)
        if all(isinstance(token, str) for token in tokens):
            return tokens
    raise SynvecError(
        f"The text at position {index} is neither a string nor a list of strings: "
        f"{text!r:.60}. Give '' for a missing text."
    )
