"""The lexical baselines, TF-IDF and BM25, which compare texts by their words and use no vectors."""

from collections.abc import Iterator, Sequence
from typing import Any
from unicodedata import normalize

import numpy as np
from icu4py.breakers import WordBreaker

# Lucene's defaults: how soon a word's repeats stop counting, and how much a document's length does.
_K1 = 1.2
_B = 0.75


def words_in(text: str) -> list[str]:
    """Return the words of a text in any language. A text that has none is its own word.

    ICU has dictionaries for the scripts without spaces, and picks them by the script.
    """
    plain = normalize("NFC", text).casefold().replace("’", "'")
    return [word for word in WordBreaker(plain, "und") if word[0].isalnum()] or [plain]


def tfidf() -> Any:
    """Return a vectorizer whose rows have length one, with the logarithms of the counts."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(analyzer=words_in, sublinear_tf=True)


def bm25(queries: Sequence[str], documents: Sequence[str]) -> Iterator[np.ndarray]:
    """Yield each query's score for every document, or -inf where the two share no word."""
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(analyzer=words_in, dtype=np.float32)
    weights = counter.fit_transform(documents).T.tocsr()  # [words, documents]
    lengths = weights.sum(axis=0).A1
    saturation = _K1 * (1 - _B + _B * lengths / lengths.mean())
    weights.data /= weights.data + saturation[weights.indices]
    n_documents_with = weights.getnnz(axis=1)
    idf = np.log((len(documents) + 1) / (n_documents_with + 0.5))
    for query in counter.transform(queries):
        scores = (query.data * idf[query.indices]) @ weights[query.indices]
        yield np.where(scores > 0, scores, -np.inf)
