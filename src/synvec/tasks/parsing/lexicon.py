"""The parser's own numbers for words, tags and labels, and the words' first embeddings."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from synvec.tasks.base import rows_of
from synvec.tasks.datasets.splits import Splits
from synvec.tasks.datasets.treebanks import Sentence
from synvec.tasks.parsing.transitions import NOTHING, legal_moves
from synvec.tasks.parsing.treebank import Treebank
from synvec.tasks.sentence_task import words_of
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN

_ROOT, _UNSEEN, _FIRST_FREE = 1, 2, 3
_UNSEEN_LABEL = -1  # equal to nothing that the parser can predict


class Lexicon:
    """Numbers the words, tags and labels. Words that share a row of the vectors share a number.

    An open vocabulary has every word with a vector, in whichever split, and other training
    words that occur twice; the rest teach the unknown word. A closed one has all training words.
    Without `learns_words`, every word that has no vector is the unknown word. Without `reads_tags`,
    every tag is the unknown tag.
    """

    def __init__(
        self,
        splits: Splits,
        vectors: WordVectors,
        is_open: bool,
        learns_words: bool = True,
        reads_tags: bool = True,
    ) -> None:
        self.vectors = vectors
        self.learns_words = learns_words
        train = splits["train"]
        counts = Counter(self._keys(train))
        words: list[Hashable] = list(counts)
        if is_open:
            every = self._keys([sentence for split in splits.values() for sentence in split])
            words = [key for key in every if isinstance(key, int) or counts[key] > 1]
        words = [key for key in words if learns_words or isinstance(key, int)]
        self.words = _numbered(words, _FIRST_FREE)
        self.tags = _numbered((tag for s in train for tag in s.tags if reads_tags), _FIRST_FREE)
        arcs = [(label, head) for s in train for _, head, label, _ in _annotations(s)]
        self.labels = _numbered((label for label, _ in arcs), 1)
        self.legal = legal_moves(
            joins_words=self._label_mask({label for label, head in arcs if head != 0}),
            joins_root=self._label_mask({label for label, head in arcs if head == 0}),
        )

    @property
    def sizes(self) -> tuple[int, int, int]:
        return len(self.words) + _FIRST_FREE, len(self.tags) + _FIRST_FREE, len(self.labels) + 1

    def pretrained(self, trained_rows: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return the numbers of the words with a vector, and those vectors, standardised."""
        known = {key: number for key, number in self.words.items() if isinstance(key, int)}
        if self.learns_words:
            trained = self.vectors.matrix[:trained_rows]
            table = (self.vectors.matrix[list(known)] - trained.mean()) / (trained.std() or 1)
        else:  # frozen rows cannot shed the direction that all share, so each axis is centred
            unit = self.vectors.unit_matrix
            table = unit[list(known)] - unit[:trained_rows].mean(axis=0)
            table *= self.vectors.dim**0.5 / np.linalg.norm(table, axis=1, keepdims=True).clip(1e-9)
        return np.array(list(known.values()), np.int64), table

    def encode(self, sentences: list[Sentence]) -> Treebank:
        """Return the sentences as arrays of numbers, with a root token before each."""
        keys = iter(self._keys(sentences))
        tokens = [(NOTHING, NOTHING, NOTHING, NOTHING, False)]  # word, tag, head, label, is scored
        for sentence in sentences:
            root = len(tokens)
            tokens.append((_ROOT, _ROOT, NOTHING, NOTHING, False))
            for tag, head, label, is_punctuation in _annotations(sentence):
                word = self.words.get(next(keys), _UNSEEN)
                tag = self.tags.get(tag, _UNSEEN)
                label = self.labels.get(label, _UNSEEN_LABEL)
                tokens.append((word, tag, root + head, label, not is_punctuation))
        lengths = np.array([len(sentence.words) for sentence in sentences])
        return Treebank(lengths, *map(np.array, zip(*tokens, strict=True)))

    def _label_mask(self, seen: set[str]) -> np.ndarray:
        """Allow the labels that training has in some place, or all if it has none there."""
        return np.array([not seen or label in seen for label in self.labels])

    def _keys(self, sentences: list[Sentence]) -> list[Hashable]:
        """Return each word's row of the vectors or, where it has none, its normalised form."""
        words = words_of(sentences)
        rows = zip(words, rows_of(self.vectors, words).tolist(), strict=True)
        return [self.vectors.normalization(word) if row == UNKNOWN else row for word, row in rows]


def _annotations(sentence: Any) -> Iterable[tuple[Any, int, Any, bool]]:
    """Return each token's tag, head and label, and whether it is punctuation."""
    return zip(sentence.tags, sentence.heads, sentence.labels, sentence.is_punctuation, strict=True)


def _numbered(keys: Iterable[Hashable], first: int) -> dict[Hashable, int]:
    return {key: number for number, key in enumerate(dict.fromkeys(keys), first)}
