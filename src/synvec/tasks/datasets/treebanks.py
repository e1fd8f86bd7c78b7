"""Reading gold sentences from CoNLL-U, CoNLL-X and the Penn Treebank's bracketed files."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from synvec.corpus.encoded import offsets_of
from synvec.corpus.readers.conllu_rows import DEPREL, UPOS, XPOS, ConlluWords
from synvec.errors import SynvecError

_TAG_COLUMNS = {"upos": [UPOS], "xpos": [XPOS], None: [XPOS, UPOS]}
_PUNCTUATION = {"PUNCT", "``", "''", ",", ".", ":", "-LRB-", "-RRB-"}
_LEAF_OR_BRACKET = re.compile(r"\(([^\s()]+)\s+([^\s()]+)\s*\)|[()]")
# The Penn Treebank spells out the characters that its own notation uses.
_ESCAPED = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


class Sentence(NamedTuple):
    words: list[str]
    tags: list[str]
    heads: list[int] | None = None  # counted from 1; the root's is 0
    labels: list[str] | None = None
    is_punctuation: list[bool] | None = None


def is_conll(lines: list[str]) -> bool:
    """Tell whether the first row is numbered and wide enough to be meant as CoNLL-U or CoNLL-X."""
    first = next((line for line in lines if line.strip() and line[0] != "#"), "")
    cells = first.split("\t" if "\t" in first else None)
    return len(cells) > DEPREL and re.fullmatch(r"\d+([-.]\d+)?", cells[0].strip()) is not None


def is_bracketed(lines: list[str]) -> bool:
    first = next((line for line in lines if line.strip() and not line.startswith("*x*")), "")
    return re.match(r"\s*\((ROOT|TOP|S)?\s*\(\w", first) is not None or first.strip() == "("


def read_conll(
    path: Path, lines: list[str], column: str | int | None, trees: bool
) -> list[Sentence]:
    """Return the sentences with their tags, and with their heads and relations if `trees` is set.

    `column` is upos, xpos, a number counted from 1, or None for XPOS where that is filled in.
    """
    words = ConlluWords(list(map(str.strip, lines)))
    for line, _, problem in words.problems():
        raise SynvecError(f"{path}, line {line + 1}: {problem}. Mend the file.")
    forms = list(map(_unescape, words.forms.to_pylist()))
    columns: list[list[Any]] = [forms, _tags(path, words, column)]
    if trees:
        columns += _trees(path, words)
    bounds = pairwise(np.unique(offsets_of(words.lengths)))
    return [Sentence(*(values[start:end] for values in columns)) for start, end in bounds]


def read_bracketed(path: Path, lines: list[str]) -> list[Sentence]:
    """Return each tree's words and tags, without its empty elements."""
    sentences: list[Sentence] = []
    depth = 0
    for number, line in enumerate(lines, 1):
        for match in _LEAF_OR_BRACKET.finditer("" if line.startswith("*x*") else line):
            if depth == 0 and match[0] != "(":
                raise SynvecError(f"{path}, line {number}: the brackets do not match. Mend them.")
            if depth == 0:
                sentences.append(Sentence([], []))
            depth += {"(": 1, ")": -1}.get(match[0], 0)
            if match[1] and match[1] != "-NONE-":
                sentences[-1].words.append(_unescape(match[2]))
                sentences[-1].tags.append(match[1])
    if depth:
        raise SynvecError(f"{path}, line {len(lines)}: the file ends inside a tree. Copy it again.")
    return [sentence for sentence in sentences if sentence.words]


def _unescape(word: str) -> str:
    return _ESCAPED.get(word) or word.replace("\\/", "/").replace("\\*", "*")


def _tags(path: Path, words: ConlluWords, column: str | int | None) -> list[str]:
    for index in [column - 1] if isinstance(column, int) else _TAG_COLUMNS.get(column, []):
        tags = words.column(index).to_pylist()
        if set(tags) - {"_", ""}:
            return tags
    raise SynvecError(
        f"{path} has no tags in column {column or 'upos or xpos'}. "
        "Set the task's `column` to upos, xpos or the number of one that is filled in."
    )


def _trees(path: Path, words: ConlluWords) -> list[list[Any]]:
    """Return each word's head and relation, and whether it is punctuation."""
    for line in words.line[words.lacks_head]:
        raise SynvecError(f"{path}, line {line + 1}: the HEAD is _. The parser needs gold trees.")
    tags = zip(words.column(UPOS).to_pylist(), words.column(XPOS).to_pylist(), strict=True)
    is_punctuation = [(xpos if upos == "_" else upos) in _PUNCTUATION for upos, xpos in tags]
    return [words.heads.tolist(), words.relations.to_pylist(), is_punctuation]
