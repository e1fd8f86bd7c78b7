"""Texts as bags of words."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from synvec.tasks.lookup import rows_of
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN

_TEXTS_AT_ONCE = 2000
_BORDER = "\ue000"  # a private-use character, which stands between texts tokenised together
_LINE_BREAK_TAG = re.compile(r"<br\s*/?>", re.IGNORECASE)


class Bags:
    def __init__(self, texts: Sequence[str], tokenize: bool) -> None:
        ids: dict[str, int] = {}
        bags = [
            np.array([ids.setdefault(word, len(ids)) for word in text.split()], np.int32)
            for text in (_tokenized(texts) if tokenize else texts)
        ]
        tokens, offsets = np.concatenate(bags), np.cumsum([0, *map(len, bags)])
        self.words, self.tokens = list(ids), len(tokens)
        entries = (np.ones(len(tokens), np.float32), tokens, offsets)
        self._counts = csr_array(entries, shape=(len(texts), len(ids)))

    def counts(self, vectors: WordVectors) -> csr_array:
        """[texts, rows of the vectors]: how often each text has each known word."""
        rows = rows_of(vectors, self.words)
        known = np.flatnonzero(rows != UNKNOWN)
        entries = (np.ones(len(known), np.float32), (known, rows[known]))
        return self._counts @ csr_array(entries, shape=(len(rows), len(vectors)))


def _tokenized(texts: Sequence[str]) -> Iterator[str]:
    """By the rules that split a corpus of raw prose, so that the tokens match its words."""
    from synvec.corpus.prose import tokenize_prose

    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        batch = (text.replace(_BORDER, "") for text in texts[start : start + _TEXTS_AT_ONCE])
        prose = _LINE_BREAK_TAG.sub("\n", f"\n{_BORDER}\n".join(batch))
        yield from tokenize_prose(prose, "en").split(_BORDER)
