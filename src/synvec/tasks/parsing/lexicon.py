"""The parser's own numbers for words, tags and labels, and the words' starting vectors."""

from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np

from synvec.tasks.datasets.splits import Splits
from synvec.tasks.datasets.treebanks import Sentence
from synvec.tasks.lookup import rows_of
from synvec.tasks.parsing.transitions import NOTHING, legal_moves
from synvec.tasks.parsing.treebank import Treebank
from synvec.tasks.sentence_task import words_of
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN

_ROOT, _UNSEEN, _FIRST_FREE = 1, 2, 3
_UNSEEN_LABEL = -1  # equal to nothing that the parser can predict


class Lexicon:
    """Words that share a row of the vectors share a number.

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
        self.vectors, self.learns_words, train = vectors, learns_words, splits["train"]
        counts = Counter(self._keys(train))
        words: list[Hashable] = list(counts)
        if is_open:
            every = self._keys([sentence for split in splits.values() for sentence in split])
            words = [key for key in every if isinstance(key, int) or counts[key] > 1]
        words = [key for key in words if learns_words or isinstance(key, int)]
        tags = (tag for sentence in train for tag in sentence.tags if reads_tags)
        self.words, self.tags = _numbered(words, _FIRST_FREE), _numbered(tags, _FIRST_FREE)
        arcs = [arc for s in train for arc in zip(s.labels or (), s.heads or (), strict=True)]
        self.labels = _numbered((label for label, _ in arcs), 1)
        inner, rooted = (
            {label for label, head in arcs if (head == 0) == at} for at in (False, True)
        )
        masks = (
            np.array([not kind or label in kind for label in self.labels])
            for kind in (inner, rooted)
        )
        self.legal = legal_moves(*masks)

    @property
    def sizes(self) -> tuple[int, int, int]:
        return len(self.words) + _FIRST_FREE, len(self.tags) + _FIRST_FREE, len(self.labels) + 1

    def pretrained(self, trained_rows: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the words with a vector, and a copy of those with mean 0, deviation 1."""
        known = {key: number for key, number in self.words.items() if isinstance(key, int)}
        if self.learns_words:
            matrix, trained = self.vectors.matrix, self.vectors.matrix[:trained_rows]
            table = (matrix[list(known)] - trained.mean()) / (trained.std() or 1)
        else:  # frozen rows cannot shed the direction that all share, so each axis is centred
            unit = self.vectors.unit_matrix
            table = unit[list(known)] - unit[:trained_rows].mean(axis=0)
            table *= self.vectors.dim**0.5 / np.linalg.norm(table, axis=1, keepdims=True).clip(1e-9)
        return np.array(list(known.values()), np.int64), table

    def encode(self, sentences: list[Sentence]) -> Treebank:
        lengths = np.array([len(sentence.words) for sentence in sentences])
        starts = np.cumsum(lengths) - lengths
        roots = np.repeat(starts + np.arange(1, len(lengths) + 1), lengths)

        def laid_out(values: Iterable[int], root: int) -> np.ndarray:
            with_roots = np.insert(np.fromiter(values, np.int64), starts, root)
            return np.insert(with_roots, 0, NOTHING)

        labels = (label for sentence in sentences for label in sentence.labels or ())
        return Treebank(
            lengths,
            laid_out((self.words.get(key, _UNSEEN) for key in self._keys(sentences)), _ROOT),
            laid_out((self.tags.get(t, _UNSEEN) for s in sentences for t in s.tags), _ROOT),
            laid_out(roots + [head for s in sentences for head in s.heads or ()], NOTHING),
            laid_out((self.labels.get(label, _UNSEEN_LABEL) for label in labels), NOTHING),
            laid_out((not mark for s in sentences for mark in s.is_punctuation or ()), 0) > 0,
        )

    def _keys(self, sentences: list[Sentence]) -> list[Hashable]:
        """Each word's row of the vectors or, where it has none, its normalised form."""
        words = words_of(sentences)
        rows = zip(words, rows_of(self.vectors, words).tolist(), strict=True)
        return [self.vectors.normalization(word) if row == UNKNOWN else row for word, row in rows]


def _numbered(keys: Iterable[Hashable], first: int) -> dict[Hashable, int]:
    return {key: number for number, key in enumerate(dict.fromkeys(keys), first)}
