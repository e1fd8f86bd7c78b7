"""Extract a corpus's word-context pairs, as rows of a model's tables."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from synvec.contexts.base import ContextBags, ContextType
from synvec.contexts.representations import Representation
from synvec.corpus.encoded import Block, EncodedCorpus
from synvec.disk.code_digest import code_digest
from synvec.disk.store import Store
from synvec.errors import SynvecError, place_of
from synvec.kernels import hashing
from synvec.kernels.counting import KeyCounter, KeyIndex
from synvec.threads import map_ahead
from synvec.vocabulary import UNKNOWN, Vocabulary

FORMAT_VERSION = 1
_SCAN_TOKENS = 50_000  # small enough that a block's pairs stay in the cache
_SCAN_THREADS = 4  # one thread counts what they find, and more would only wait for it
_COUNTING_BYTES = 2**30
Output = TypeVar("Output")


class Extractor:
    """Counts the pairs once, to number the contexts, and then makes bags on demand from any thread.

    With `min_pair_count` 0, the words are the corpus's vocabulary whatever the context type.
    """

    _context_rows: Callable[[np.ndarray], np.ndarray] | None

    def __init__(
        self,
        corpus: EncodedCorpus,
        context: ContextType,
        representation: Representation,
        *,
        min_pair_count: int,
        store: Store,
        threads: int,
    ) -> None:
        self.corpus = corpus
        self.context = context
        self.representation = representation
        self.min_pair_count = min_pair_count
        self._threads = min(threads, _SCAN_THREADS)
        choices = [FORMAT_VERSION, corpus.key, _settings(context), _settings(representation)]
        settings = {"settings": choices}
        self.key = store.key("contexts", settings)
        if min_pair_count == 0 and contexts_are_words(context, representation):
            # The vocabulary numbers both sides, so the pairs need not be counted.
            self._choose_words(corpus.vocabulary.counts, 0)
            self._use_words_as_contexts()
            has_pairs = any(len(bags.contexts) for bags in self.scan(self.bags))
        else:
            with np.load(
                store.get("contexts", settings, self._count).path / "counts.npz"
            ) as counts:
                # In a pair file's one vocabulary, the words are the entries that have contexts.
                least = max(min_pair_count, 1) if context.needs == "pairs" else min_pair_count
                self._choose_words(counts["words"], least)
                if contexts_are_words(context, representation):
                    self._use_words_as_contexts()
                else:
                    self._context_keys = counts["keys"][counts["contexts"] >= min_pair_count]
                    self._context_rows = KeyIndex(self._context_keys)
                has_pairs = counts["words"].any()
        self.n_contexts = len(self._context_keys)
        self._check_pairs(has_pairs)

    @cached_property
    def contexts(self) -> Vocabulary:
        """Return the contexts' names, such as `star/+1` or `telescope/prep_with`."""
        words = self.corpus.vocabulary.words
        label_name = partial(self.context.label_name, self.corpus)
        keys = self._context_keys.tolist()
        return Vocabulary([self.representation.name(key, words, label_name) for key in keys])

    def bags(
        self,
        start: int,
        stop: int,
        subsample: Callable[[np.ndarray], np.ndarray] | None = None,
        shrink: np.random.Generator | None = None,
    ) -> ContextBags:
        """Return the bags of sentences `start` to `stop`."""
        block = self.corpus.block(start, stop)
        visible = np.array(block.tokens) if subsample is None else subsample(block.tokens)
        bags = self._neighbors(block, visible, shrink)
        if self._context_rows is not None:
            keys = self.representation.keys(bags.contexts, bags.labels)
            bags = bags._replace(contexts=self._context_rows(keys))
        if self._word_rows is not None:
            bags = bags._replace(words=self._word_rows[bags.words]).known()
        return bags

    def scan(self, function: Callable[[int, int], Output]) -> Iterator[Output]:
        """Apply a function to consecutive ranges of sentences, in order, on several threads."""
        bounds = split_evenly(self.corpus, self.corpus.n_tokens // _SCAN_TOKENS + 1)
        return map_ahead(lambda span: function(*span), pairwise(bounds), self._threads)

    def _neighbors(self, block: Block, visible: np.ndarray, shrink: Any) -> ContextBags:
        bags = self.context.neighbors(self.corpus, block, visible, shrink)
        if type(self.context).__module__.startswith("synvec."):
            return bags
        try:
            return bags.checked(len(self.corpus.vocabulary))
        except (ValueError, AttributeError) as error:
            raise SynvecError(
                f"{place_of(self.context.neighbors)} gave no sound bags: {error}."
            ) from error

    def _count(self, folder: Path) -> dict[str, Any]:
        word_counts = np.zeros(len(self.corpus.vocabulary), np.int64)
        counter = KeyCounter(folder / "spill", _COUNTING_BYTES)
        for bags, scrambled in self.scan(self._neighbors_and_keys):
            np.add.at(word_counts, bags.words, np.diff(bags.offsets))
            counter.add(scrambled, np.ones(len(scrambled), np.int64))
        keys, counts = np.hstack([np.empty((2, 0), np.int64), *map(np.array, counter.drain())])
        order = np.lexsort((keys, -counts))
        np.savez(folder / "counts.npz", words=word_counts, keys=keys[order], contexts=counts[order])
        return {}

    def _neighbors_and_keys(self, start: int, stop: int) -> tuple[ContextBags, np.ndarray]:
        block = self.corpus.block(start, stop)
        bags = self._neighbors(block, np.array(block.tokens), None)
        return bags, hashing.scramble(self.representation.keys(bags.contexts, bags.labels))

    def _choose_words(self, counts: np.ndarray, least: int) -> None:
        """Keep the words with at least this count. `_word_rows` is None if all keep their ids."""
        self._word_ids = np.flatnonzero(counts >= least)
        self.words = self.corpus.vocabulary.select(self._word_ids)
        self._word_rows = None
        if least:
            self._word_rows = np.full(len(counts), UNKNOWN, np.int32)
            self._word_rows[self._word_ids] = np.arange(len(self._word_ids))

    def _use_words_as_contexts(self) -> None:
        self._context_keys = self._word_ids
        self._context_rows = None if self._word_rows is None else self._word_rows.take

    def _check_pairs(self, has_pairs: bool) -> None:
        if not has_pairs:
            raise SynvecError(
                "The corpus has no word-context pairs: no sentence holds two words of the "
                "vocabulary within reach of each other. Lower corpus.min_count, or check that "
                "each line is a sentence and not a single word."
            )
        if len(self.words) == 0 or self.n_contexts == 0:
            raise SynvecError(
                f"No word or no context occurs in {self.min_pair_count} pairs. "
                "Lower context.min_pair_count."
            )


def contexts_are_words(context: ContextType, representation: Representation) -> bool:
    """Return whether each row of the context table is the same word as in the word table."""
    return representation.keys_are_words and context.needs != "pairs"


def split_evenly(corpus: EncodedCorpus, parts: int) -> list[int]:
    """Return the sentence numbers that cut a corpus into ranges of about equally many tokens."""
    cuts = [corpus.n_tokens * part // parts for part in range(parts + 1)]
    return np.searchsorted(corpus.offsets, cuts).tolist()


def _settings(choice: object) -> list[Any]:
    name = type(choice).__name__
    code = code_digest(type(choice))
    return [f"{name} {code}" if code else name, vars(choice)]
