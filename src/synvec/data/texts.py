"""Sentences with the text around them, and a sample of them as a teacher reads them."""

from functools import lru_cache
from typing import Any

import numpy as np
import torch

from synvec.corpus.base import Corpus
from synvec.corpus.encoded import EncodedCorpus, offsets_of, positions_within
from synvec.data.base import TrainingData
from synvec.data.batches import TextBatch
from synvec.disk.store import Store
from synvec.errors import SynvecError, check_integer
from synvec.vocabulary import UNKNOWN

_LONGEST_SENTENCE = 64  # tokens; a longer one is cut into several
_FIXED_SEED = 0  # not the run's, so that all runs on a corpus share the teacher's output


class TextData(TrainingData):
    """Draws each batch from the teacher's sample, and from the sentences that have a passage.

    A sentence's passage is the sentence and up to `reach` tokens of its document on each side, so
    the cost of a step does not grow with a document's length. Copies of a sentence count once.
    Sentences and passages are spans: rows of a start and a stop in `tokens`.
    """

    def __init__(
        self,
        *,
        corpus: Corpus,
        teacher: Any,  # a `TextTeacher`, or None
        teacher_tokens: int,
        reach: int,
        dim: int,
        **step_settings: Any,
    ) -> None:
        super().__init__(**step_settings)
        check_integer("data.teacher_tokens", teacher_tokens, _LONGEST_SENTENCE)
        check_integer("data.reach", reach)
        if corpus.selection.resample or corpus.needs_parser("words"):
            raise SynvecError("model=texts needs corpus.resample=false and corpus.form=word.")
        self.text = corpus
        self.teacher_tokens = teacher_tokens
        self.reach = reach
        self.dim = dim
        self.teacher = teacher
        if teacher:
            self.provenance = teacher.encoder.provenance

    def resolve_settings(self, n_tokens: int, auto_epochs: float) -> dict[str, Any]:
        settings = super().resolve_settings(n_tokens, auto_epochs)
        return settings | self.teacher.encoder.settings if self.teacher else settings

    def prepare(self, corpus: EncodedCorpus, store: Store, threads: int, world_size: int) -> None:
        super().prepare(corpus, store, threads, world_size)
        is_known = corpus.tokens != UNKNOWN
        self.tokens = corpus.tokens[is_known]
        offsets = offsets_of(is_known)[corpus.offsets]
        documents = self._document_bounds()
        sentences, passages = self._distinct_spans(offsets, offsets[documents])
        has_rest = (passages != sentences).any(axis=1)
        self.asked = sentences[has_rest]
        self.passages = passages[has_rest]
        self._taught = sentences[:0]
        self.targets = np.zeros((0, self.dim), np.float32)
        if self.teacher:
            shuffled = np.random.default_rng(_FIXED_SEED).permutation(sentences)
            self._taught = shuffled[_lengths(shuffled).cumsum() <= self.teacher_tokens]
            sample = [self.tokens[start:stop] for start, stop in self._taught]
            outputs = self.teacher.read(corpus, sample, store, threads)
            self.vocabulary, self.teacher_rows, self.targets = outputs
        elif np.diff(documents).max() < 2 or len(np.unique(self.passages[:, 0])) < 2:
            raise SynvecError(
                "With model.teacher=null, a sentence learns from the rest of its document, but "
                f"{self.text.origin} has too few different documents of two sentences or more. "
                "Use a teacher, or longer texts. If the lines of a text file belong together, set "
                "corpus.document=file."
            )
        self.counts = np.bincount(self.words_of(sentences), minlength=len(self.vocabulary))
        self.n_batches = self.count_batches(max(len(self.asked), len(self._taught)), min_steps=1)

    def batch(self, epoch: int, index: int) -> TextBatch:
        asked = _order(self.seed, epoch, len(self.asked))[index :: self.n_batches]
        # The sample may be far smaller than the corpus, and is then used again within an epoch.
        places = index * self.batch_size + np.arange(min(self.batch_size, len(self._taught)))
        taught = _order(self.seed, epoch, len(self._taught)).take(places, mode="wrap")
        sentences, passages = self.asked[asked], self.passages[asked]
        starts = sentences[:, :1]
        is_inside = (passages[:, 0] <= starts) & (starts < passages[:, 1])
        np.fill_diagonal(is_inside, False)
        # A short rest says little about a document's topic, and would blur what the teacher taught.
        rests = _lengths(passages) - _lengths(sentences)
        weights = np.minimum(rests / self.reach, 1, dtype=np.float32) ** 2
        spans = np.vstack([self._taught[taught], sentences, passages])
        words = self.words_of(spans)
        arrays = words, offsets_of(_lengths(spans))[:-1], self.targets[taught], is_inside, weights
        return TextBatch._make([*map(torch.from_numpy, arrays), len(words)])

    def words_of(self, spans: np.ndarray) -> np.ndarray:
        """Return the tokens of one span after another."""
        lengths = _lengths(spans)
        return self.tokens[spans[:, 0].repeat(lengths) + positions_within(lengths)]

    def _distinct_spans(
        self, offsets: np.ndarray, bounds: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the first copy of each sentence, and its passage within its document's bounds."""
        starts = np.flatnonzero(positions_within(np.diff(offsets)) % _LONGEST_SENTENCE == 0)
        stops = np.append(starts[1:], len(self.tokens))
        following = bounds.searchsorted(starts, side="right")
        lows = np.maximum(starts - self.reach, bounds[following - 1])
        highs = np.minimum(stops + self.reach, bounds[following])
        # Sentences with the same words have the same sum of the words' random numbers.
        numbers = np.random.default_rng(_FIXED_SEED).integers(2**56, size=len(self.vocabulary))
        _, firsts = np.unique(np.add.reduceat(numbers[self.tokens], starts), return_index=True)
        return np.column_stack([starts, stops])[firsts], np.column_stack([lows, highs])[firsts]

    def _document_bounds(self) -> np.ndarray:
        """Return where each document begins, among the sentences that the corpus has selected."""
        selection = self.text.selection
        documents = self.text.documents(self.store, self.threads)
        chosen = documents.meeting(selection.where).repeat(documents.sizes)
        blocks = selection.split(self.text.transcript(self.store, self.threads), chosen)
        return offsets_of(np.concatenate([copies for _, copies, _ in blocks]))[documents.bounds]


@lru_cache(maxsize=4)
def _order(seed: int, epoch: int, size: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch, size]).permutation(size)


def _lengths(spans: np.ndarray) -> np.ndarray:
    return spans[:, 1] - spans[:, 0]
