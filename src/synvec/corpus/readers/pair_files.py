"""Read files of word-context pairs. Each bag, a word with its contexts, becomes a sentence.

A line has one of three forms:

star telescope            word2vecf
star big telescope @      word2vecPM's P and M (its GloVe counts M-bar from P)
new york<TAB>star/+1      `synvec contexts`; on a line with a tab, spaces are part of a name

Consecutive pairs of one word make a bag, so GBOW gets bags from a file that is in corpus order.
Words and contexts share one vocabulary: `corpus.min_count` counts an entry in either role, and
`corpus.max_sentences` counts bags.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
from pyarrow import compute

from synvec.corpus.encode.spans import SentenceSpans, Strings, runs_of
from synvec.corpus.encoded import offsets_of, positions_within
from synvec.corpus.flaws import (
    MAX_SENTENCE_TOKENS,
    MAX_TOKEN_CHARACTERS,
    OVERLONG_SENTENCE,
    OVERLONG_TOKEN,
    Flaws,
)
from synvec.corpus.readers.base import ENCODING_KEY, FileCorpus
from synvec.disk.text import read_line_groups

MAX_JOINED_PAIRS = 64  # or a sorted file would give one giant bag for each word
WORD_MARK = "\n"  # before a word, to tell it from a context
_NOT_A_PAIR = "a line of pairs is `word context`, or `word context ... @` throughout the file"
_NOT_TERMINATED = "the line does not end with a word's contexts and `@`, as the others do"


class PairCorpus(FileCorpus):
    def reader_settings(self) -> dict[str, Any]:
        return {"format": "pairs", "encoding": self.encoding}

    def batches(self, flaws: Flaws, threads: int) -> Iterator[SentenceSpans]:
        for path in self.files():
            yield from read_bags(read_line_groups(path, self.encoding, ENCODING_KEY), path, flaws)

    def _files_in(self, path: Path) -> list[Path]:
        # The `word count` lines that word2vecPM keeps beside its pairs would pass for pairs.
        return [file for file in super()._files_in(path) if file == path or file.suffix != ".vocab"]

    def _speller(self) -> Callable[[str], str]:
        """Normalise only the words, or the context `star/+1` could become `star/+7`."""
        rule = self.rules.normalization
        return lambda name: rule(name[1:]) if name.startswith(WORD_MARK) else name


def read_bags(groups: Iterable[list[str]], path: Path, flaws: Flaws) -> Iterator[SentenceSpans]:
    last_bag: list[str] = []  # its lines wait, since the next group may continue it
    next_line = 1
    has_terminators = None  # whether the lines end in `@`; not known yet
    for group in groups:
        stripped = map(str.strip, group, repeat(" \t\ufeff"))
        lines = _Lines([*last_bag, *stripped], has_terminators)
        for line, problem in sorted(lines.problems.items()):
            flaws.malformed("line", f"{path}, line {next_line - len(last_bag) + line}", problem)
        bags, last_bag = lines.bags()
        yield bags.first(len(bags.lengths) - 1)
        next_line += len(group)
        has_terminators = lines.has_terminators
    yield _Lines(last_bag, has_terminators).bags()[0]


class _Lines:
    """Lines without white space at their ends, cut into fields."""

    def __init__(self, lines: list[str], has_terminators: bool | None) -> None:
        self.lines = lines
        self.fields, bounds = _fields(normalize("NFC", "\n".join(["", *lines, ""])).encode())
        self.first = bounds[:-1]  # the index of each line's first field
        self.widths = np.diff(bounds)
        self.ends_in_at = np.append(False, compute.equal(self.fields, "@"))[bounds[1:]] & (
            self.widths > 1
        )
        if has_terminators is None and len(self.fields):
            # `@` is also a word, so the start of the file decides for every line.
            mostly = 2 * self.ends_in_at.sum() >= np.count_nonzero(self.widths)
            has_terminators = bool(mostly and (self.ends_in_at & (self.widths > 2)).any())
        self.has_terminators = has_terminators
        self.problems = {
            line: problem for problem, fails in self._checks() for line in np.flatnonzero(fails)
        }

    def bags(self) -> tuple[SentenceSpans, list[str]]:
        """Return the bags, and the lines of the last. Consecutive pairs of one word make a bag."""
        widths = self.widths - bool(self.has_terminators)
        widths[list(self.problems)] = 0
        used = np.flatnonzero(widths > 1)
        words = self.fields.take(self.first[used]).dictionary_encode()
        opens_bag = _open_bags(np.array(words.indices), widths[used] == 2)
        # A line that continues a bag gives only its context.
        first = self.first[used] + ~opens_bag
        taken = widths[used] - ~opens_bag
        names = self.fields.take(np.repeat(first, taken) + positions_within(taken))
        lengths = np.add.reduceat(taken, np.flatnonzero(opens_bag))
        marked = compute.utf8_replace_slice(names, 0, 0, WORD_MARK)
        names = compute.if_else(positions_within(lengths) == 0, marked, names)
        last_bag = used[np.cumsum(opens_bag) == len(lengths)]
        return SentenceSpans(names, lengths), [self.lines[line] for line in last_bag]

    def _checks(self) -> Iterator[tuple[str, np.ndarray]]:
        """Yield each problem, and which lines have it."""
        overlong_before = offsets_of(
            np.array(compute.utf8_length(self.fields)) > MAX_TOKEN_CHARACTERS
        )
        yield (
            OVERLONG_TOKEN,
            overlong_before[self.first + self.widths] > overlong_before[self.first],
        )
        yield OVERLONG_SENTENCE, self.widths > MAX_SENTENCE_TOKENS
        if self.has_terminators:
            yield _NOT_TERMINATED, ~self.ends_in_at & (self.widths > 0)
        else:
            yield _NOT_A_PAIR, (self.widths != 2) & (self.widths > 0)


def _fields(text: bytes) -> tuple[Strings, np.ndarray]:
    """Return all fields, and how many stand before each line end."""
    codes = np.frombuffer(text, np.uint8)
    is_line_end, is_tab = codes == ord("\n"), codes == ord("\t")
    line_ends = np.flatnonzero(is_line_end)
    has_tab = np.logical_or.reduceat(is_tab, line_ends)
    spaces_divide = np.repeat(~has_tab, np.diff(line_ends, append=len(text)))
    fields, starts = runs_of(codes, ~(is_line_end | is_tab | ((codes == ord(" ")) & spaces_divide)))
    return fields, np.searchsorted(starts, line_ends)


def _open_bags(words: np.ndarray, is_pair: np.ndarray) -> np.ndarray:
    """Return which lines begin a bag."""
    opens_run = np.ones(len(words), bool)
    opens_run[1:] = (words[1:] != words[:-1]) | ~is_pair[1:] | ~is_pair[:-1]
    run_lengths = np.diff(np.flatnonzero(opens_run), append=len(words))
    return positions_within(run_lengths) % MAX_JOINED_PAIRS == 0
