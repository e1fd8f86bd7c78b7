"""A test that needs only the corpus: which word stood in a sentence that training never saw?"""

import zlib
from pathlib import Path
from typing import Any

import numpy as np

from synvec.corpus.base import Corpus
from synvec.corpus.encode.numbering import merge_types
from synvec.corpus.encode.transcript import load_types
from synvec.corpus.parsers.base import TreeParser
from synvec.corpus.steps.selection import held_out_share
from synvec.disk.files import as_path
from synvec.disk.store import Store, digest
from synvec.errors import SynvecError
from synvec.tasks.base import SplitTask, rows_of
from synvec.tasks.result import Result, Scores, ratio_summary
from synvec.threads import usable_cores
from synvec.vectors.provenance import UNRECORDED_TEXT, Provenance, SeenText
from synvec.vectors.subwords import in_blocks
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN

_RIVALS = 20
_WINDOW = 10
_MIN_COUNT = 5
_RIVAL_RANKS = 200  # a rival's rank by frequency is this close to the true word's
_COMMON_SHARE = 1e-3  # of the text; a commoner word says little about its context
_ITEMS_AT_ONCE = 4096
_PADDING = -1  # fills up a short context
_NEEDS_UNSEEN = "task=[heldout] needs vectors that never saw its sentences."


def seen_text(corpus: Corpus, parser: TreeParser | None, store: Store, threads: int) -> SeenText:
    """Say what training on a corpus shows to the vectors."""
    files = corpus.files()
    settings = corpus.reader_settings()
    reading = digest([settings, corpus.form, parser is not None and parser.tokenize])
    share = 0.0
    if corpus.selection.held_out:
        documents = corpus.documents(store, threads)
        chosen = documents.meeting(corpus.selection.where).repeat(documents.sizes)
        share = held_out_share(corpus.transcript(store, threads), chosen)
    return SeenText(store.digest_files(files) if files else digest(settings), reading, share)


class HeldOut(SplitTask):
    """Scores how often a word is nearer to the mean of its context than a rival is.

    An item is one word of a held-out sentence. Its rivals are words of a similar frequency.
    """

    metric = "accuracy"

    def __init__(
        self,
        *,
        corpus: Any,
        parser: Any,
        output_dir: str,
        **source: Any,
    ) -> None:
        super().__init__(**source)
        if not (isinstance(corpus, Corpus) and corpus.selection.held_out):
            raise SynvecError(
                "task=[heldout] takes its sentences from the corpus, so only `train` and `tune` "
                "can run it, with corpus.held_out left on. Repeat the run's own command with it."
            )
        self._corpus = corpus
        self._parser = parser if corpus.needs_parser("words") else None
        self._store = Store(as_path(output_dir) / "prepared")

    def locate(self) -> Path:
        return self._store.root

    def read(self, path: Path) -> list[str]:
        corpus = self._corpus
        self._text = seen_text(corpus, self._parser, self._store, usable_cores())
        if corpus.needs_parser("words"):
            corpus = corpus.parsed(self._store, self._parser, usable_cores())
        text = corpus.transcript(self._store, usable_cores())
        documents = corpus.documents(self._store, usable_cores())
        words, word_of = merge_types(load_types(text.path), corpus.rules.normalization)
        chosen = documents.meeting(corpus.selection.where).repeat(documents.sizes)
        counts = np.zeros_like(words.counts)  # in the text that is trained on
        self._sentences = []
        for block, copies, is_held in corpus.selection.split(text, chosen):
            np.add.at(counts, word_of[block.sentences(copies > 0).tokens], 1)
            held = block.sentences(is_held)
            self._sentences += np.split(word_of[held.tokens], held.offsets[1:])[:-1]
        self._spellings = words.words
        self._shares = counts / counts.sum()
        self._make_items(self._content_words(counts))
        return []

    def check_unseen(self, provenance: Provenance) -> None:
        """Refuse vectors that were trained on any of the held-out sentences, or may have been."""
        self.prepare()
        if UNRECORDED_TEXT in provenance.texts:
            raise SynvecError(
                f"{_NEEDS_UNSEEN} These build on a run of an earlier release, which did not record "
                "what it saw. Train that run anew with corpus.held_out=true, or use another task."
            )
        for seen in provenance.texts:
            is_spared = seen.reading == self._text.reading and seen.held_out >= self._text.held_out
            if seen.digest == self._text.digest and not is_spared:
                raise SynvecError(
                    f"{_NEEDS_UNSEEN} These, or their initial vectors or parts, are trained on "
                    "them. Train each with corpus.held_out=true and this corpus's other keys, and "
                    "without parser.tokenize; or use another task."
                )

    def run(self, vectors: WordVectors, *arguments: Any, **options: Any) -> Result:
        self.check_unseen(vectors.provenance)
        return super().run(vectors, *arguments, **options)

    def contents(self) -> list[Any]:
        return [[self._spellings[word] for word in sentence] for sentence in self._sentences]

    def protocol(self) -> dict[str, Any]:
        return {"window": _WINDOW, "rivals": _RIVALS} | super().protocol()

    def needed_words(self) -> list[str]:
        return [self._spellings[word] for word in self._used]

    def coverage(self, vectors: WordVectors) -> tuple[int, int]:
        is_known = rows_of(vectors, self.needed_words()) != UNKNOWN
        return int(is_known[self._choices[:, 0]].sum()), len(self._choices)

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        """Score the vectors. An unknown word has the cosine 0, and a tie counts half."""
        rows = rows_of(vectors, self.needed_words())
        table = vectors.unit_matrix[rows] * (rows != UNKNOWN)[:, None]
        weights = _COMMON_SHARE / (_COMMON_SHARE + self._shares[self._used])
        weighted = np.vstack([table * weights[:, None], np.zeros(vectors.dim)], dtype=np.float32)
        points = np.zeros(len(self._choices))  # 2 for each rival that is beaten, 1 for a tie
        for block in in_blocks(len(points), _ITEMS_AT_ONCE):
            contexts = weighted[self._contexts[block]].sum(axis=1)
            products = np.einsum("icd,id->ic", table[self._choices[block]], contexts)
            points[block] = (1 + np.sign(products[:, :1] - products[:, 1:])).sum(axis=1)
        hits = np.bincount(self._sentence_of, points)
        trials = 2 * _RIVALS * np.bincount(self._sentence_of)
        return Scores(**ratio_summary(hits, trials, "sentence"))

    def _content_words(self, counts: np.ndarray) -> list[int]:
        """Return the words that have a letter and are neither rare nor common, by frequency."""
        ranked = [
            word
            for word in np.argsort(-counts, kind="stable").tolist()
            if counts[word] >= _MIN_COUNT and any(map(str.isalpha, self._spellings[word]))
        ]
        n_common = (self._shares[ranked] > _COMMON_SHARE).sum()
        return ranked[min(n_common, len(ranked) // 4) :]

    def _make_items(self, content_words: list[int]) -> None:
        """Make an item of each content word in the sentences, with its context and rivals."""
        rank_of = {word: rank for rank, word in enumerate(content_words)}
        items = []
        for number, sentence in enumerate(map(np.ndarray.tolist, self._sentences)):
            text = " ".join(self._spellings[word] for word in sentence)
            half = "test" if zlib.crc32(text.encode()) % 2 else "dev"
            if self.split not in ("all", half):
                continue
            for place, word in enumerate(sentence):
                window = sentence[max(place - _WINDOW, 0) : place + _WINDOW + 1]
                context = [other for other in window if other != word]
                if word in rank_of and context:
                    context += [_PADDING] * (2 * _WINDOW - len(context))
                    items.append((number, rank_of[word], context))
        if len(items) < 10 or len(content_words) < 2:
            raise SynvecError(
                "The corpus is too small to hold text out. Use more, or another task."
            )
        numbers, ranks, contexts = map(np.array, zip(*items, strict=True))
        choices = np.take(content_words, _with_rivals(ranks[:, None], len(content_words)))
        self._sentence_of = np.unique(numbers, return_inverse=True)[1]
        # From here on, a word is known by its place in `_used`.
        self._used = np.union1d(choices, contexts[contexts != _PADDING])
        self._choices = self._used.searchsorted(choices)
        self._contexts = np.where(contexts == _PADDING, _PADDING, self._used.searchsorted(contexts))


def _with_rivals(ranks: np.ndarray, n_words: int) -> np.ndarray:
    """Return each rank of a column, followed by random other ranks that are close to it."""
    span = min(2 * _RIVAL_RANKS, n_words - 1)
    drawn = np.random.default_rng(0).integers(span, size=(len(ranks), _RIVALS))
    others = np.clip(ranks - _RIVAL_RANKS, 0, n_words - 1 - span) + drawn
    return np.hstack([ranks, others + (others >= ranks)])  # which skips the word's own rank
