"""From texts as users hold them, strings or lists of tokens, to one vector for each."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import cache
from itertools import chain, islice

import numpy as np

from synvec.errors import SynvecError
from synvec.normalize import Normalization

Text = str | Iterable[str]

_TEXTS_AT_ONCE = 1000


class Splitter:
    """From a text to its words, by the rule of a corpus.

    If that came tokenised, a piece between spaces that the vectors know stays whole.
    """

    def __init__(self, rule: Normalization, language: str, known: Container[str]) -> None:
        self._rule, self._language, self._known = rule, language, known
        self._piece = cache(self._split_piece)

    def __call__(self, text: Text) -> list[str]:
        if not isinstance(text, str):
            return self._rule.joined(list(text))
        if self._rule.tokenizer == "prose":
            sentences = [line.split() for line in self._prose(text).split("\n")]
        else:
            lines = text.splitlines()
            sentences = [[*chain.from_iterable(map(self._piece, line.split()))] for line in lines]
        return list(chain.from_iterable(map(self._rule.joined, sentences)))

    def _split_piece(self, piece: str) -> list[str]:
        return [piece] if piece in self._known else self._prose(piece).split()

    def _prose(self, text: str) -> str:
        from synvec.corpus.tokenize.prose import tokenize_prose

        return tokenize_prose(str(text), self._language)


def embed_texts(
    texts: Iterable[Text], split: Splitter, look_up: Callable[[list[str]], np.ndarray]
) -> np.ndarray:
    """The mean of each text's vectors. `look_up` gives zeros for a word that has none."""
    token_lists = _token_lists(texts, split)
    batches = iter(lambda: list(islice(token_lists, _TEXTS_AT_ONCE)), [])
    return np.vstack([look_up([]), *(_means(batch, look_up) for batch in batches)])


def _means(texts: list[list[str]], look_up: Callable[[list[str]], np.ndarray]) -> np.ndarray:
    from scipy.sparse import csr_array

    columns: dict[str, int] = {}
    tokens = [columns.setdefault(token, len(columns)) for token in chain.from_iterable(texts)]
    entries = np.ones(len(tokens), np.float32), tokens, np.cumsum([0, *map(len, texts)])
    bags = csr_array(entries, shape=(len(texts), len(columns)))
    vectors = look_up(list(columns))
    return bags @ vectors / np.maximum(bags @ vectors.any(axis=1), 1)[:, None]


def _token_lists(texts: Iterable[Text], split: Splitter) -> Iterator[list[str]]:
    is_table = hasattr(texts, "columns")  # it would give the names of its columns
    if is_table or isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable):
        raise SynvecError(
            f"Expected several texts, such as a list or one column; got a {type(texts).__name__}."
        )
    for index, text in enumerate(texts):
        yield split(text if isinstance(text, str) else _tokens(text, index))


def _tokens(text: object, index: int) -> list[str]:
    tokens = list(text) if isinstance(text, Iterable) and not isinstance(text, Mapping) else [None]
    if not all(isinstance(token, str) for token in tokens):
        raise SynvecError(
            f"The text at position {index} is neither a string nor a list of strings: "
            f"{text!r:.60}. Give '' for a missing text."
        )
    return tokens  # type: ignore[return-value]
