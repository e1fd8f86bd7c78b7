"""Joining phrases into words, such as `social_security`."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from synvec.corpus.encode.arrays import BlockWriter, read_blocks
from synvec.corpus.encode.numbering import merge_types
from synvec.corpus.encode.spans import Spans
from synvec.corpus.encode.transcript import Types
from synvec.corpus.encoded import Block
from synvec.corpus.stages.base import Stage
from synvec.disk.store import Entry, digest
from synvec.kernels import hashing
from synvec.kernels.counting import KeyCounter, KeyIndex
from synvec.kernels.lanes import kernel
from synvec.normalize import Normalization

Phrase = tuple[int, ...]  # of words' numbers
_COUNTING_BYTES = 2**29


def found_phrases(rule: Normalization, min_count: int, threshold: float) -> Stage:
    find = partial(_collocations, min_count=max(min_count, 1), threshold=threshold)
    return Stage("phrases", [rule.settings(), min_count, threshold], partial(_write, rule, find))


def given_phrases(rule: Normalization, phrases: Sequence[str]) -> Stage:
    """Each has spaces between its words."""
    spelt = sorted({tuple(map(rule, phrase.split())) for phrase in phrases})

    def find(words: list[str], *_: Any) -> list[Phrase]:
        ids = {word: number for number, word in enumerate(words)}
        return [tuple(map(ids.__getitem__, own)) for own in spelt if ids.keys() >= set(own)]

    return Stage("phrases", [rule.settings(), digest(spelt)], partial(_write, rule, find))


def _write(
    rule: Normalization, find: Callable[..., list[Phrase]], transcript: Entry, folder: Path
) -> dict[str, Any]:
    merged, word_of_type = merge_types(Types.load(transcript.path), rule)

    def blocks() -> Iterator[Block]:
        return (Block(word_of_type[b.tokens], b.offsets) for b in read_blocks(transcript))

    words = merged.spellings.strings()
    phrases = [own for own in find(words, merged.counts, blocks(), folder) if len(own) > 1]
    joiner, writer = _Joiner(phrases, first_id=len(words)), BlockWriter(folder)
    counts = np.zeros(len(words) + len(phrases), np.int64)
    for block in map(joiner, blocks()):
        writer.write(block)
        np.add.at(counts, block.tokens, 1)
    spelt = [[words[word] for word in phrase] for phrase in phrases]
    Types(Spans.of([*words, *map("_".join, spelt)]), counts).save(folder)
    no_trees = {"relation_names": None, "tag_names": None}
    return {"n_tokens": writer.n_tokens, "phrases": sorted(map(" ".join, spelt))} | no_trees


def _collocations(
    words: list[str],
    counts: np.ndarray,
    blocks: Iterator[Block],
    folder: Path,
    *,
    min_count: int,
    threshold: float,
) -> list[Phrase]:
    """Pairs by the score of Mikolov et al. (2013), as gensim scales it. Punctuation is in none."""
    tally = KeyCounter(folder / "spill", _COUNTING_BYTES)
    for block in blocks:
        pairs = np.delete(_pack(block.tokens[:-1], block.tokens[1:]), block.offsets[1:-1] - 1)
        tally.add(hashing.scramble(pairs), np.ones(len(pairs), np.int64))
    n_entries, frequent = np.count_nonzero(counts), [np.empty((2, 0), np.int64)]
    for keys, uses in tally.drain():
        n_entries += len(keys)
        frequent.append(np.array([keys, uses])[:, uses > min_count])
    keys, uses = np.hstack(frequent)
    first, second = np.divmod(keys, 2**32)
    passes = (uses - min_count) / (
        counts[first] * counts[second].astype(float)
    ) * n_entries > threshold
    pairs_found = sorted(zip(first[passes].tolist(), second[passes].tolist(), strict=True))
    return [pair for pair in pairs_found if all(is_word(words[word]) for word in pair)]


def is_word(token: str) -> bool:
    is_clitic = token.startswith("'") or token == "n't"
    return any(map(str.isalnum, token)) and " " not in token and not is_clitic


class _Joiner:
    """From the left, takes the longest phrase that begins at each place. They form a trie."""

    def __init__(self, phrases: list[Phrase], first_id: int) -> None:
        edges: dict[int, int] = {}  # from a node and a word to a node. The root is node 0.
        ends = {}
        for number, phrase in enumerate(phrases, first_id):
            node = 0
            for word in phrase:
                node = edges.setdefault(node << 32 | word, len(edges) + 1)
            ends[node] = number
        self._edge_of = KeyIndex(np.array(list(edges), np.int64))
        self._phrase_at = np.array([ends.get(node, -1) for node in range(len(edges) + 1)])

    def __call__(self, block: Block) -> Block:
        tokens, size = block.tokens, len(block.tokens)
        ends = block.offsets[1:].repeat(np.diff(block.offsets))
        ids, lengths = tokens.copy(), np.ones(size, np.int32)
        places, nodes, length = np.arange(size), np.zeros(size, np.int32), 0
        while len(places):
            nodes, length = self._edge_of(_pack(nodes, tokens[places + length])) + 1, length + 1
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
    starts, place, count = np.empty(len(lengths), np.int64), 0, 0
    while place < len(lengths):
        starts[count] = place
        place, count = place + lengths[place], count + 1
    return starts[:count]
