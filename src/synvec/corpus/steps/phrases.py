"""Join phrases into words, such as `social_security`."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import compress, count, filterfalse
from pathlib import Path
from typing import Any

import numpy as np

from synvec.corpus.encode.numbering import merge_types
from synvec.corpus.encode.transcript import CorpusStep, load_types, write_transcript
from synvec.corpus.encoded import Block, offsets_of, read_blocks
from synvec.corpus.tokenize.prose import tokenize_prose
from synvec.disk.cells import NUMBER
from synvec.disk.store import CacheEntry, digest
from synvec.disk.table_reader import Table
from synvec.disk.text import read_lines
from synvec.kernels import hashing
from synvec.kernels.counting import KeyCounter
from synvec.normalize import Normalization
from synvec.vocabulary import UNKNOWN, Vocabulary

Phrase = tuple[int, ...]  # the ids of its words
_COUNTING_BYTES = 2**29


def found_phrases(rule: Normalization, min_count: int, threshold: float) -> CorpusStep:
    """Return the corpus step that joins the pairs of words whose score is above the threshold."""
    build = partial(_write, rule, scoring=(max(min_count, 1), threshold))
    return CorpusStep("phrases", [rule.settings(), min_count, threshold], build)


def given_phrases(rule: Normalization, phrases: Iterable[str]) -> CorpusStep:
    """Return the corpus step that joins these phrases, each with spaces between its words."""
    listed = sorted({tuple(map(rule, phrase.split())) for phrase in phrases})
    build = partial(_write, rule, listed=listed)
    return CorpusStep("phrases", [rule.settings(), digest(listed)], build)


def with_inherited(step: CorpusStep, phrases: Sequence[str]) -> CorpusStep:
    """Make the step join the phrases of initial vectors too, and keep them all in its rule."""
    build = partial(step.build, inherited=phrases)  # type: ignore[call-arg]
    return CorpusStep(step.name, [step.settings, digest(phrases)], build)


def listed_phrases(file: Path, encoding: str | None, language: str | None) -> Iterator[str]:
    """Yield the phrases of a list, or of a table with their counts.

    They are tokenised as prose in `language`, unless that is None.
    """
    lines = list(read_lines(file, encoding, "corpus.encoding"))
    table = Table(file, lines, lambda row: row.named("phrase"), "corpus", 2, max_splits=0)
    for row in table.rows():
        phrase = lines[row.line - 1]  # a list may have commas, as in `Portland, Oregon`
        if table.header.cells or any(map(NUMBER.fullmatch, row.cells)):
            phrase = next(filterfalse(NUMBER.fullmatch, row.filled), phrase)
        if " " not in phrase.strip():
            phrase = phrase.replace("_", " ")
        if language:  # With a word after it, `Inc.` keeps its stop, as it does inside a sentence.
            phrase = tokenize_prose(f"{phrase} x", language).rpartition("x")[0]
        yield phrase


def _write(
    rule: Normalization,
    transcript: CacheEntry,
    folder: Path,
    listed: Sequence[tuple[str, ...]] = (),
    scoring: tuple[int, float] | None = None,
    inherited: Sequence[str] = (),
) -> dict[str, Any]:
    vocabulary, word_of_type = merge_types(load_types(transcript.path), rule)

    def blocks() -> Iterator[Block]:
        for block in read_blocks(transcript):
            yield Block(word_of_type[block.tokens], block.offsets)

    words = vocabulary.words
    given = (tuple(map(vocabulary.id, own)) for own in [*listed, *map(str.split, inherited)])
    phrases = [phrase for phrase in given if len(phrase) > 1 and UNKNOWN not in phrase]
    if scoring:
        phrases += _collocations(*scoring, vocabulary, blocks(), folder)
    spelt = [tuple(words[word] for word in phrase) for phrase in phrases]
    joined = _joined(blocks(), dict(zip(phrases, count(len(words)))))
    facts = write_transcript(joined, [*words, *map("_".join, spelt)], folder)

    used = set(compress(spelt, load_types(folder).counts[len(words) :]))
    if unused := [" ".join(phrase) for phrase in listed if phrase not in used]:
        warning = f"Listed phrases that were joined nowhere: {len(unused):,}, such as {unused[:3]}."
        facts["warnings"] = [*transcript.facts["warnings"], warning]
    names = sorted({*map(" ".join, spelt), *inherited})
    return facts | {"phrases": names, "relation_names": None, "tag_names": None}


def _collocations(
    min_count: int, threshold: float, words: Vocabulary, blocks: Iterator[Block], folder: Path
) -> list[Phrase]:
    """Find pairs of words by the score of Mikolov et al. (2013), as gensim scales it."""
    counter = KeyCounter(folder / "spill", _COUNTING_BYTES)
    for block in blocks:
        pairs = np.delete(_pairs(block.tokens), block.offsets[1:-1] - 1)  # none spans two sentences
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


def _joined(blocks: Iterable[Block], ids: dict[Phrase, int]) -> Iterator[Block]:
    """Put each phrase's id in place of its words, from the left and the longest first."""
    first_pairs = [first << 32 | second for first, second, *_ in ids]
    longest = max(map(len, ids), default=0)
    for block in blocks:
        tokens = block.tokens
        sentence_ends = block.offsets[1:].repeat(np.diff(block.offsets))
        is_kept = np.ones(len(tokens), bool)
        for start in np.flatnonzero(np.isin(_pairs(tokens), first_pairs)).tolist():
            words = tuple(tokens[start : sentence_ends[start]][:longest].tolist())
            while words and words not in ids:
                words = words[:-1]
            if words and is_kept[start]:
                tokens[start] = ids[words]
                is_kept[start + 1 : start + len(words)] = False
        yield Block(tokens[is_kept], offsets_of(is_kept)[block.offsets])


def _pairs(tokens: np.ndarray) -> np.ndarray:
    """Return each token and the next as one number."""
    return tokens[:-1].astype(np.int64) << 32 | tokens[1:]
