"""Turn lines of CoNLL-U or CoNLL-X into checked sentences, thousands of rows at a time."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pyarrow import compute

from synvec.corpus.encode.spans import SentenceSpans, Strings, Trees, as_strings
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
NOT_A_NUMBER = -1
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
        for number, line in enumerate(lines)
        if line.startswith("# newdoc")
    ]
    spellings = words.lemmas() if form == "lemma" else words.forms
    lengths = words.lengths[is_sound & (words.lengths > 0)]
    trees = Trees(
        words.heads[kept] - 1, words.relations.filter(kept), words.column(UPOS).filter(kept)
    )
    return SentenceSpans(spellings.filter(kept), lengths, trees, documents)


class ConlluWords:
    """The rows that are words, and not comments, multiword ranges or empty nodes, as arrays."""

    def __init__(self, lines: list[str]) -> None:
        texts = as_strings(lines)
        rows = compute.split_pattern(texts, "\t")
        is_blank = _are(texts, "")
        is_comment = np.array(compute.starts_with(texts, "#"))
        ids = compute.list_element(rows, 0)
        is_extra = (np.array(rows.value_lengths()) == N_COLUMNS) & (numbers(ids) == NOT_A_NUMBER)
        is_extra[is_extra] = list(map(_is_range_or_empty_node, np.array(ids.filter(is_extra))))
        self.line = np.flatnonzero(~(is_blank | is_comment | is_extra))
        self._rows = rows.take(self.line)
        self.n_columns = np.array(self._rows.value_lengths())
        self.ids = self.column(ID)
        self.forms = self.column(FORM)
        self.head_names = self.column(HEAD)
        self.relations = self.column(DEPREL)
        self.sentence = is_blank.cumsum()[self.line]
        self.lengths = np.bincount(self.sentence, minlength=1)
        self.position = positions_within(self.lengths)
        self.lacks_head = _are(self.head_names, "_")
        has_head = np.bincount(self.sentence, ~self.lacks_head) > 0
        self.heads = np.where(has_head[self.sentence], numbers(self.head_names), 0)
        self.is_outside = (self.heads == NOT_A_NUMBER) | (self.heads > self.lengths[self.sentence])

    def column(self, index: int) -> Strings:
        """Return one cell of each row, which is empty in a row with too few columns."""
        places = np.ma.masked_where(
            index >= self.n_columns, np.array(self._rows.offsets[:-1]) + index
        )
        return self._rows.values.take(places).fill_null("")

    def lemmas(self) -> Strings:
        """Return each word's lemma, or its form if it has none."""
        lemmas = self.column(LEMMA)
        return compute.if_else(_are(lemmas, "_") | _are(lemmas, ""), self.forms, lemmas)

    def problems(self) -> list[tuple[int, int, str]]:
        """Return the line, sentence and description of each malformed sentence's first fault."""
        found: dict[int, Any] = {}
        for fails, describe in self._checks():
            for row in np.flatnonzero(fails):
                sentence = self.sentence[row]
                found.setdefault(sentence, (self.line[row], sentence, describe(row)))
        return sorted(found.values())

    def _checks(self) -> Iterator[tuple[np.ndarray, Callable[[Any], str]]]:
        """Yield which rows have each fault, from the most basic, and how to describe it."""
        yield self.n_columns != N_COLUMNS, self._wrong_width
        yield numbers(self.ids) != self.position + 1, self._wrong_id
        yield self.position == MAX_SENTENCE_TOKENS, lambda _: OVERLONG_SENTENCE
        yield _are(self.forms, ""), lambda _: "the FORM column is empty"
        sizes = np.array(compute.utf8_length(self.forms))
        yield sizes > MAX_TOKEN_CHARACTERS, lambda _: OVERLONG_TOKEN
        yield _are(self.relations, ""), lambda _: "the DEPREL column is empty"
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
        found = str(self.ids[row])
        hint = " (is a blank line missing above it?)" if found == "1" else ""
        return f"the ID is {found[:20]!r} where {self.position[row] + 1} is due{hint}"

    def _wrong_head(self, row: int) -> str:
        return (
            f"the HEAD {str(self.head_names[row])[:20]!r} is out of range; "
            f"it must be a number from 0 to {self.lengths[self.sentence[row]]}"
        )


def numbers(cells: Strings) -> np.ndarray:
    """Return the value of each cell of decimal digits, and NOT_A_NUMBER for any other."""
    is_number = compute.match_substring_regex(cells, r"^\d{1,9}$")
    return np.array(compute.if_else(is_number, cells, str(NOT_A_NUMBER)).cast("int64"))


def _are(cells: Strings, text: str) -> np.ndarray:
    return np.array(compute.equal(cells, text))


def _is_range_or_empty_node(name: str) -> bool:
    match = _RANGE_OR_EMPTY_NODE.fullmatch(name)
    return match is not None and (match[1] is None or int(match[1]) < int(match[2]))
