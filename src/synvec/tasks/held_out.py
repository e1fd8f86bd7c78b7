"""A test that needs only the corpus: which word stood in a sentence that training never saw?"""

import zlib
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from synvec.corpus.base import Corpus
from synvec.corpus.encode.numbering import merge_types
from synvec.corpus.encode.transcript import Types
from synvec.disk.store import Store
from synvec.errors import SynvecError, check_choice
from synvec.tasks.base import Task, TaskSource
from synvec.tasks.datasets.dev_test import SPLITS, split_protocol
from synvec.tasks.lookup import rows_of
from synvec.tasks.result import Scores
from synvec.tasks.tally import Tally
from synvec.threads import usable_cores
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN

_RIVALS, _WINDOW, _LEAST_COUNT = 20, 10, 5
_RIVALS_RANKS = 200  # a rival is about as frequent as the true word: within so many ranks
_MOST_SHARE = 1e-3  # of the text; a commoner word says little about its context
_WORDS_AT_ONCE = 4096


class HeldOut(Task):
    """The share of rivals that lie further from the context's mean vector than the true word."""

    metric = "accuracy"

    def __init__(
        self,
        *,
        corpus: Any,
        parser: Any,
        output_dir: str,
        split: str = "all",
        **source: Unpack[TaskSource],
    ) -> None:
        super().__init__(**source)
        check_choice(f"{self.key}.split", split, SPLITS)
        if not (isinstance(corpus, Corpus) and corpus.selection.held_out):
            raise SynvecError(
                "task=[heldout] needs vectors that never saw its sentences. Give it to `train` or "
                "`tune`, and leave corpus.held_out on."
            )
        self._corpus, self._parser, self.split = corpus, parser, split
        self._store = Store(Path(output_dir).expanduser() / "prepared")

    def locate(self) -> Path:
        return self._store.root

    def read(self, path: Path) -> list[str]:
        corpus, reading = self._corpus, (self._store, usable_cores())
        if corpus.needs_parser("words"):
            corpus = corpus.parsed(self._store, self._parser, usable_cores())
        text, documents = corpus.transcript(*reading), corpus.documents(*reading)
        words, word_of = merge_types(Types.load(text.path), corpus.rules.normalization)
        chosen = documents.meeting(corpus.selection.where).repeat(documents.sizes)
        counts, self._sentences = np.zeros_like(words.counts), []
        for block, copies, is_held in corpus.selection.split(text, chosen):
            np.add.at(counts, word_of[block.sentences(copies > 0).tokens], 1)
            held = block.sentences(is_held)
            self._sentences += np.split(word_of[held.tokens], held.offsets[1:])[:-1]
        self._spellings, self._shares = words.spellings.strings(), counts / counts.sum()
        self._make_items(counts)
        return []

    def contents(self) -> list[Any]:
        return [[self._spellings[word] for word in sentence] for sentence in self._sentences]

    def protocol(self) -> dict[str, Any]:
        return {"window": _WINDOW, "rivals": _RIVALS} | split_protocol(self.split)

    def needed_words(self) -> list[str]:
        return [self._spellings[word] for word in self._used]

    def coverage(self, vectors: WordVectors) -> tuple[int, int]:
        is_known = rows_of(vectors, self.needed_words()) != UNKNOWN
        return int(is_known[self._choices[:, 0]].sum()), len(self._choices)

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        """An unknown word has the cosine 0, and a tie counts half."""
        rows = rows_of(vectors, self.needed_words())
        table = np.vstack(
            [vectors.unit_matrix[rows] * (rows != UNKNOWN)[:, None], np.zeros(vectors.dim)]
        )
        weights = np.append(_MOST_SHARE / (_MOST_SHARE + self._shares[self._used]), 0)
        table, weighted, halves = table.astype("f4"), (table * weights[:, None]).astype("f4"), []
        for start in range(0, len(self._choices), _WORDS_AT_ONCE):
            some = slice(start, start + _WORDS_AT_ONCE)
            contexts = weighted[self._contexts[some]].sum(axis=1)
            fits = np.einsum("icd,id->ic", table[self._choices[some]], contexts)
            halves.append((1 + np.sign(fits[:, :1] - fits[:, 1:])).sum(axis=1))
        tally, owners = Tally(), np.unique(self._owners, return_inverse=True)[1]
        tally.update(np.bincount(owners, np.concatenate(halves)), 2 * _RIVALS * np.bincount(owners))
        return Scores(**tally.summary("sentence"))

    def _make_items(self, counts: np.ndarray) -> None:
        """Each content word of the sentences, with its rivals and its context."""
        ranked = [w for w in np.argsort(-counts, kind="stable") if counts[w] >= _LEAST_COUNT]
        ranked = [w for w in ranked if any(map(str.isalpha, self._spellings[w]))]
        commonest = min(int((self._shares[ranked] > _MOST_SHARE).sum()), len(ranked) // 4)
        pool = np.array(ranked[commonest:], int)
        ranks, items = {word: rank for rank, word in enumerate(pool.tolist())}, []
        for number, sentence in enumerate(own.tolist() for own in self._sentences):
            half = zlib.crc32(" ".join(self._spellings[word] for word in sentence).encode()) % 2
            for place, word in enumerate(
                sentence if self.split in ("all", SPLITS[1 + half]) else ()
            ):
                near = [
                    w for w in sentence[max(place - _WINDOW, 0) : place + _WINDOW + 1] if w != word
                ]
                if word in ranks and near:
                    items.append([number, ranks[word], *near, *[-1] * (2 * _WINDOW - len(near))])
        if len(items) < 10 or len(pool) < 2:
            raise SynvecError(
                "The corpus is too small to hold text out. Use more, or another task."
            )
        table, span = np.array(items), min(2 * _RIVALS_RANKS, len(pool) - 1)
        own = table[:, 1:2]
        drawn = np.random.default_rng(0).integers(span, size=(len(table), _RIVALS))
        rivals = np.clip(own - _RIVALS_RANKS, 0, len(pool) - 1 - span) + drawn
        choices, contexts = pool[np.hstack([own, rivals + (rivals >= own)])], table[:, 2:]
        self._used, self._owners = np.union1d(choices, contexts[contexts >= 0]), table[:, 0]
        self._choices = self._used.searchsorted(choices)
        self._contexts = np.where(contexts < 0, -1, self._used.searchsorted(contexts))
