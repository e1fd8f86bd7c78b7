"""Join phrases into words, such as `social_security`."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from synvec.corpus.encode.numbering import merge_types
from synvec.corpus.encode.spans import Spans
from synvec.corpus.encode.transcript import CorpusStep, Types, write_transcript
from synvec.corpus.encoded import Block, read_blocks
from synvec.disk.store import CacheEntry, digest
from synvec.kernels import hashing
from synvec.kernels.counting import KeyCounter, KeyIndex
from synvec.kernels.lanes import kernel
from synvec.normalize import Normalization
from synvec.vocabulary import UNKNOWN, Vocabulary

Phrase = tuple[int, ...]  # the ids of its words
_COUNTING_BYTES = 2**29


def found_phrases(rule: Normalization, min_count: int, threshold: float) -> CorpusStep:
    """Return the corpus step that joins the pairs of words whose score is above the threshold."""
    find = partial(_collocations, max(min_count, 1), threshold)
    settings = [rule.settings(), min_count, threshold]
    return CorpusStep("phrases", settings, partial(_write, rule, find))


def given_phrases(rule: Normalization, phrases: Sequence[str]) -> CorpusStep:
    """Return the corpus step that joins these phrases, each with spaces between its words."""
    listed = sorted({tuple(map(rule, phrase.split())) for phrase in phrases})

    def find(words: Vocabulary, *_: Any) -> list[Phrase]:
        found = (tuple(map(words.id, phrase)) for phrase in listed)
        return [phrase for phrase in found if len(phrase) > 1 and UNKNOWN not in phrase]

    return CorpusStep("phrases", [rule.settings(), digest(listed)], partial(_write, rule, find))


def _write(
    rule: Normalization, find: Callable[..., list[Phrase]], transcript: CacheEntry, folder: Path
) -> dict[str, Any]:
    types, word_of_type = merge_types(Types.load(transcript.path), rule)

    def blocks() -> Iterator[Block]:
        for block in read_blocks(transcript):
            yield Block(word_of_type[block.tokens], block.offsets)

    words = types.spellings.strings()
    phrases = find(Vocabulary(words, types.counts), blocks(), folder)
    spelt = [[words[word] for word in phrase] for phrase in phrases]
    joined = map(_Joiner(phrases, first_id=len(words)), blocks())
    sizes = write_transcript(joined, Spans.of([*words, *map("_".join, spelt)]), folder)
    names = sorted(map(" ".join, spelt))
    return {**sizes, "phrases": names, "relation_names": None, "tag_names": None}


def _collocations(
    min_count: int, threshold: float, words: Vocabulary, blocks: Iterator[Block], folder: Path
) -> list[Phrase]:
    """Find pairs of words by the score of Mikolov et al. (2013), as gensim scales it."""
    counter = KeyCounter(folder / "spill", _COUNTING_BYTES)
    for block in blocks:
        pairs = _pack(block.tokens[:-1], block.tokens[1:])
        pairs = np.delete(pairs, block.offsets[1:-1] - 1)  # those that span two sentences
        counter.add(hashing.scramble(pairs), np.ones(len(pairs), np.int64))
    n_entries = np.count_nonzero(words.counts)  # gensim's vocabulary holds words and pairs
    frequent = [np.empty((2, 0), np.int64)]
    for keys, uses in counter.drain():
        n_entries += len(keys)
        frequent.append(np.array([keys, uses])[:, uses > min_count])
    keys, uses = np.hstack(frequent)
    pairs = np.column_stack(np.divmod(keys, 2**32))
    scores = (uses - min_count) / words.counts[pairs].prod(axis=1, dtype=float) * n_entries
    found = sorted(map(tuple, pairs[scores > threshold].tolist()))
    return [pair for pair in found if all(is_word(words.words[word]) for word in pair)]


def is_word(token: str) -> bool:
    """Return whether a token may be part of a phrase, as punctuation and clitics may not."""
    is_clitic = token.startswith("'") or token == "n't"
    return any(map(str.isalnum, token)) and " " not in token and not is_clitic


class _Joiner:
    """Joins the phrases of a block from the left, taking the longest that begins at each place."""

    def __init__(self, phrases: list[Phrase], first_id: int) -> None:
        edges: dict[int, int] = {}  # a trie: from a node and a word to a node, with the root at 0
        ends = {}
        for number, phrase in enumerate(phrases, first_id):
            node = 0
            for word in phrase:
                node = edges.setdefault(node << 32 | word, len(edges) + 1)
            ends[node] = number
        self._edge_of = KeyIndex(np.array(list(edges), np.int64))
        self._phrase_at = np.array([ends.get(node, -1) for node in range(len(edges) + 1)])

    def __call__(self, block: Block) -> Block:
        size = len(block.tokens)
        ends = block.offsets[1:].repeat(np.diff(block.offsets))  # of each token's sentence
        ids = block.tokens.copy()  # of the longest phrase that begins at each place
        lengths = np.ones(size, np.int32)
        places = np.arange(size)  # from which the trie is still being followed
        nodes = np.zeros(size, np.int32)
        length = 0
        while len(places):
            nodes = self._edge_of(_pack(nodes, block.tokens[places + length])) + 1
            length += 1
            is_whole = self._phrase_at[nodes] >= 0
            ids[places[is_whole]] = self._phrase_at[nodes[is_whole]]
            lengths[places[is_whole]] = length
            goes_on = (nodes > 0) & (places + length < ends[places])
            places, nodes = places[goes_on], nodes[goes_on]
        starts = _starts(lengths)
        return Block(ids[starts], np.searchsorted(starts, block.offsets))


def _pack(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    return high.astype(np.int64) << 32 | low


@kernel
def _starts(lengths: np.ndarray) -> np.ndarray:
    """Return the places that remain when each phrase skips over its further words."""
    starts = np.empty(len(lengths), np.int64)
    place = count = 0
    while place < len(lengths):
        starts[count] = place
        place += lengths[place]
        count += 1
    return starts[:count]
