"""Turn lines of CoNLL-U or CoNLL-X into checked sentences, thousands of rows at a time."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from synvec.corpus.encode.spans import NOT_A_NUMBER, SentenceSpans, Spans, Trees
from synvec.corpus.encoded import positions_within
from synvec.corpus.flaws import (
    MAX_SENTENCE_TOKENS,
    MAX_TOKEN_CHARACTERS,
    OVERLONG_SENTENCE,
    OVERLONG_TOKEN,
    Flaws,
)

N_COLUMNS = 10
ID, FORM, LEMMA, UPOS, XPOS, HEAD, DEPREL = 0, 1, 2, 3, 4, 6, 7
_RANGE_OR_EMPTY_NODE = re.compile(r"(\d{1,9})-(\d{1,9})|\d+\.\d+", re.ASCII)


def parse_rows(
    lines: list[str], path: Path, first_line: int, flaws: Flaws, form: str
) -> SentenceSpans:
    """Return the sound sentences. The lines hold whole ones, without white space at their ends."""
    words = ConlluWords(lines)
    is_sound = np.ones(len(words.lengths), bool)
    for line, sentence, problem in words.problems():
        flaws.malformed("sentence", f"{path}, line {first_line + line}", problem)
        is_sound[sentence] = False
    has_arcs = np.bincount(words.sentence, words.heads > 0, len(is_sound)) > 0
    n_unparsed = (is_sound & ~has_arcs & (words.lengths > 1)).sum()  # one word never has an arc
    flaws.note("Sentences without a tree", str(path), n_unparsed)

    kept = is_sound[words.sentence]
    first_lines = words.line[kept & (words.position == 0)]
    documents = [
        (int(first_lines.searchsorted(number)), {"id": line.partition("=")[2].strip()})
        for number, line in enumerate(lines if b"# newdoc" in words.forms.text else [])
        if line.startswith("# newdoc")
    ]
    spellings = words.lemmas() if form == "lemma" else words.forms
    lengths = words.lengths[is_sound & (words.lengths > 0)]
    trees = Trees(words.heads[kept] - 1, words.relations[kept], words.column(UPOS)[kept])
    return SentenceSpans(spellings[kept], lengths, trees, documents)


class _Rows:
    """The lines that are neither blank nor comments, cut at their tabs."""

    def __init__(self, lines: list[str]) -> None:
        text = "\n".join([*lines, ""]).encode()
        codes = np.frombuffer(text, np.uint8)
        ends = np.flatnonzero(codes == ord("\n"))
        starts = np.append(0, ends[:-1] + 1)
        self.sentence_of_line = np.cumsum(starts == ends)
        self.line = np.flatnonzero((starts < ends) & (codes[starts] != ord("#")))
        self._whole = Spans(text, starts[self.line], ends[self.line])
        self._tabs = np.append(np.flatnonzero(codes == ord("\t")), len(text))
        self._first_tab = np.searchsorted(self._tabs, self._whole.starts)
        self.n_columns = np.searchsorted(self._tabs, self._whole.ends) - self._first_tab + 1

    def column(self, index: int) -> Spans:
        """Return one cell of each row, which is empty in a row with too few columns."""
        starts = self._tab(index - 1) + 1 if index else self._whole.starts
        ends = np.minimum(self._tab(index), self._whole.ends)
        return Spans(self._whole.text, np.minimum(starts, ends), ends)

    def _tab(self, index: int) -> np.ndarray:
        return self._tabs.take(self._first_tab + index, mode="clip")


class ConlluWords:
    """The rows that are words, and not multiword ranges or empty nodes, as arrays."""

    def __init__(self, lines: list[str]) -> None:
        self._rows = rows = _Rows(lines)
        self._is_word = ~_are_extra(rows.column(ID)) | (rows.n_columns != N_COLUMNS)
        self.line = rows.line[self._is_word]
        self.n_columns = rows.n_columns[self._is_word]
        self.ids = self.column(ID)
        self.forms = self.column(FORM)
        self.head_names = self.column(HEAD)
        self.relations = self.column(DEPREL)
        self.sentence = rows.sentence_of_line[self.line]
        self.lengths = np.bincount(self.sentence, minlength=1)
        self.position = positions_within(self.lengths)
        has_head = np.bincount(self.sentence, ~self.head_names.equal("_")) > 0
        self.heads = np.where(has_head[self.sentence], self.head_names.numbers(), 0)
        self.is_outside = (self.heads == NOT_A_NUMBER) | (self.heads > self.lengths[self.sentence])

    def column(self, index: int) -> Spans:
        return self._rows.column(index)[self._is_word]

    def lemmas(self) -> Spans:
        """Return each word's lemma, or its form if it has none."""
        lemmas, forms = self.column(LEMMA), self.forms
        lacks = lemmas.equal("_") | (lemmas.sizes == 0)
        starts, ends = np.where(lacks, [forms.starts, forms.ends], [lemmas.starts, lemmas.ends])
        return Spans(forms.text, starts, ends)

    def problems(self) -> list[tuple[int, int, str]]:
        """Return the line, sentence and description of each malformed sentence's first fault."""
        found: dict[int, tuple[int, int, str]] = {}
        for fails, describe in self._checks():
            failing = np.flatnonzero(fails)
            sentences, firsts = np.unique(self.sentence[failing], return_index=True)
            for sentence, row in zip(sentences, failing[firsts], strict=True):
                found.setdefault(sentence, (self.line[row], sentence, describe(row)))
        return sorted(found.values())

    def _checks(self) -> Iterator[tuple[np.ndarray, Callable[[int], str]]]:
        """Yield which rows have each fault, from the most basic, and how to describe it."""
        yield self.n_columns != N_COLUMNS, self._wrong_width
        yield self.ids.numbers() != self.position + 1, self._wrong_id
        yield self.position == MAX_SENTENCE_TOKENS, lambda _: OVERLONG_SENTENCE
        yield self.forms.sizes == 0, lambda _: "the FORM column is empty"
        yield self.forms.longer_than(MAX_TOKEN_CHARACTERS), lambda _: OVERLONG_TOKEN
        yield self.relations.sizes == 0, lambda _: "the DEPREL column is empty"
        yield self.is_outside, self._wrong_head
        yield self._on_cycle(), lambda row: f"word {self.position[row] + 1} is on a cycle"

    def _on_cycle(self) -> np.ndarray:
        """Return which words are on a cycle. Leaps to ever further ancestors end on those."""
        root = len(self.heads)
        parents = np.arange(root) - self.position + self.heads - 1
        ancestors = np.append(np.where(~self.is_outside & (self.heads > 0), parents, root), root)
        for _ in range(int(self.lengths.max()).bit_length()):
            ancestors = ancestors[ancestors]
        return np.bincount(ancestors)[:root] > 0

    def _wrong_width(self, row: int) -> str:
        return (
            f"a CoNLL-U row has {N_COLUMNS} columns with tabs between them, "
            f"and this one has {self.n_columns[row]}"
        )

    def _wrong_id(self, row: int) -> str:
        found = self.ids.string(row)
        hint = " (is a blank line missing above it?)" if found == "1" else ""
        return f"the ID is {found[:20]!r} where {self.position[row] + 1} is due{hint}"

    def _wrong_head(self, row: int) -> str:
        return (
            f"the HEAD {self.head_names.string(row)[:20]!r} is out of range; "
            f"it must be a number from 0 to {self.lengths[self.sentence[row]]}"
        )


def _are_extra(ids: Spans) -> np.ndarray:
    """Return which IDs are of multiword ranges or empty nodes."""
    is_extra = ids.numbers() == NOT_A_NUMBER
    is_extra[is_extra] = list(map(_is_range_or_empty_node, ids[is_extra].strings()))
    return is_extra


def _is_range_or_empty_node(name: str) -> bool:
    match = _RANGE_OR_EMPTY_NODE.fullmatch(name)
    return match is not None and (match[1] is None or int(match[1]) < int(match[2]))
