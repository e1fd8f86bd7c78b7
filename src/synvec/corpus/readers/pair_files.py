"""Lines of a pair file to bags. Three forms are read:

star telescope            word2vecf
star big telescope @      word2vecPM's P and M (its GloVe counts M-bar from P)
new york<TAB>star/+1      `synvec contexts`; on a line with a tab, spaces are part of a name
"""

from collections.abc import Iterable, Iterator
from itertools import repeat
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from synvec.corpus.encode.spans import SentenceSpans, Spans, positions_within
from synvec.corpus.encode.type_table import TypeTable
from synvec.corpus.encoded import EncodedCorpus
from synvec.corpus.flaws import (
    MAX_SENTENCE_TOKENS,
    MAX_TOKEN_CHARACTERS,
    OVERLONG_SENTENCE,
    OVERLONG_TOKEN,
    Flaws,
)
from synvec.corpus.readers.base import ENCODING_KEY, FileCorpus
from synvec.disk.store import Store
from synvec.disk.text import read_line_groups
from synvec.errors import SynvecError

MAX_JOINED_PAIRS = 64  # or a sorted file would give one giant bag for each word
WORD_MARK = "\n"  # a word's span takes in the line end before it, which tells it from a context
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

    def _prepare_pairs(self, store: Store, threads: int) -> EncodedCorpus:
        if self.rules.eos:
            raise SynvecError("Pair files have no sentences to end. Set corpus.eos=false.")
        return self._encode(store, threads, self._spell)

    def _spell(self, name: str) -> str:
        """Contexts keep their case and digits, or `star/+1` would become `star/+7`."""
        return self.rules.normalization(name[1:]) if name.startswith(WORD_MARK) else name


def read_bags(groups: Iterable[list[str]], path: Path, flaws: Flaws) -> Iterator[SentenceSpans]:
    last_bag: list[str] = []  # its lines wait, since the next group may continue it
    next_line, has_terminators = 1, None
    for group in groups:
        stripped = map(str.strip, group, repeat(" \t\ufeff"))
        lines = _Lines([*last_bag, *stripped], has_terminators)
        for line, problem in sorted(lines.problems.items()):
            flaws.malformed("line", f"{path}, line {next_line - len(last_bag) + line}", problem)
        bags, last_bag = lines.bags()
        yield bags.first(len(bags.lengths) - 1)
        next_line, has_terminators = next_line + len(group), lines.has_terminators
    yield _Lines(last_bag, has_terminators).bags()[0]


class _Lines:
    """Lines without white space at their ends, cut into fields."""

    def __init__(self, lines: list[str], has_terminators: bool | None) -> None:
        self.lines = lines
        self.fields, bounds = _fields(normalize("NFC", "\n".join(["", *lines, ""])).encode())
        self.first, self.widths = bounds[:-1], np.diff(bounds)
        self.ends_in_at = np.append(False, self.fields.equal("@"))[bounds[1:]] & (self.widths > 1)
        self.has_terminators = (
            self._seem_terminated() if has_terminators is None else has_terminators
        )
        checks = self._checks().items()
        self.problems = {line: fault for fault, fails in checks for line in np.flatnonzero(fails)}

    def bags(self) -> tuple[SentenceSpans, list[str]]:
        """Consecutive pairs of one word make a bag. Also gives the lines of the last bag."""
        widths = self.widths - bool(self.has_terminators)
        widths[list(self.problems)] = 0
        used = np.flatnonzero(widths > 1)
        opens_bag = _open_bags(TypeTable().ids(self.fields[self.first[used]]), widths[used] == 2)
        first, taken = self.first[used] + ~opens_bag, widths[used] - ~opens_bag
        names = self.fields[np.repeat(first, taken) + positions_within(taken)]
        lengths = np.add.reduceat(taken, np.flatnonzero(opens_bag))
        names.starts[np.cumsum(lengths) - lengths] -= len(WORD_MARK)
        last_bag = used[np.cumsum(opens_bag) == len(lengths)]
        return SentenceSpans(names, lengths), [self.lines[line] for line in last_bag]

    def _seem_terminated(self) -> bool | None:
        """`@` is also a word, so the start of the file decides for every line."""
        mostly = 2 * self.ends_in_at.sum() >= np.count_nonzero(self.widths)
        is_terminated = mostly and (self.ends_in_at & (self.widths > 2)).any()
        return bool(is_terminated) if len(self.fields) else None

    def _checks(self) -> dict[str, np.ndarray]:
        overlong_so_far = np.append(0, np.cumsum(self.fields.longer_than(MAX_TOKEN_CHARACTERS)))
        shape, is_misshapen = (
            (_NOT_TERMINATED, ~self.ends_in_at)
            if self.has_terminators
            else (_NOT_A_PAIR, self.widths != 2)
        )
        return {
            OVERLONG_TOKEN: overlong_so_far[self.first + self.widths] > overlong_so_far[self.first],
            OVERLONG_SENTENCE: self.widths > MAX_SENTENCE_TOKENS,
            shape: is_misshapen & (self.widths > 0),
        }


def _fields(text: bytes) -> tuple[Spans, np.ndarray]:
    """All fields, and how many stand before each line end."""
    codes = np.frombuffer(text, np.uint8)
    is_line_end, is_tab = codes == ord("\n"), codes == ord("\t")
    line_ends = np.flatnonzero(is_line_end)
    has_tab = np.logical_or.reduceat(is_tab, line_ends)
    spaces_divide = np.repeat(~has_tab, np.diff(line_ends, append=len(text)))
    fields = Spans.where(text, ~(is_line_end | is_tab | ((codes == ord(" ")) & spaces_divide)))
    return fields, np.searchsorted(fields.starts, line_ends)


def _open_bags(words: np.ndarray, is_pair: np.ndarray) -> np.ndarray:
    opens_run = np.ones(len(words), bool)
    opens_run[1:] = (words[1:] != words[:-1]) | ~is_pair[1:] | ~is_pair[:-1]
    run_lengths = np.diff(np.flatnonzero(opens_run), append=len(words))
    return positions_within(run_lengths) % MAX_JOINED_PAIRS == 0
