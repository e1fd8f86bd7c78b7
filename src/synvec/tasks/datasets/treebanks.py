"""Gold sentences from CoNLL-U or CoNLL-X files, and from the Penn Treebank's bracketed files."""

import re
from collections.abc import Iterator
from pathlib import Path

from synvec.errors import SynvecError
from synvec.tasks.datasets.sentence import Sentence, unescape
from synvec.tasks.datasets.table import TableRow

_FORM, _UPOS, _XPOS, _HEAD, _LABEL = 1, 3, 4, 6, 7
_TAG_COLUMNS = {"upos": _UPOS, "xpos": _XPOS}
_PUNCTUATION = {"PUNCT", "``", "''", ",", ".", ":", "-LRB-", "-RRB-"}
_RANGE_OR_EMPTY_NODE = re.compile(r"\d+[-.]\d+")
_LEAF_OR_BRACKET = re.compile(r"\(([^\s()]+)\s+([^\s()]+)\s*\)|[()]")


def is_conll(lines: list[str]) -> bool:
    cells = next((_cells(line) for line in lines if line.strip() and line[0] != "#"), [])
    return len(cells) > _LABEL and re.fullmatch(r"\d+([-.]\d+)?", cells[0]) is not None


def is_bracketed(lines: list[str]) -> bool:
    first = next((line for line in lines if line.strip() and not line.startswith("*x*")), "")
    return re.match(r"\s*\((ROOT|TOP|S)?\s*\(\w", first) is not None or first.strip() == "("


def read_conll(
    path: Path, lines: list[str], column: str | int | None, trees: bool
) -> list[Sentence]:
    """`column` is upos, xpos, a number counted from 1, or None for XPOS where that is filled in."""
    blocks = list(_blocks(path, lines))
    index = _tag_column(path, [row for block in blocks for row in block], column)
    return [_parsed(path, block, index) if trees else _tagged(block, index) for block in blocks]


def read_bracketed(path: Path, lines: list[str]) -> list[Sentence]:
    """Each tree's words and tags, without its empty elements."""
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
                sentences[-1].words.append(unescape(match[2]))
                sentences[-1].tags.append(match[1])
    if depth:
        raise SynvecError(f"{path}, line {len(lines)}: the file ends inside a tree. Copy it again.")
    return [sentence for sentence in sentences if sentence.words]


def _cells(line: str) -> list[str]:
    return line.strip().split("\t" if "\t" in line else None)


def _blocks(path: Path, lines: list[str]) -> Iterator[list[TableRow]]:
    """The rows of each sentence's syntactic words. ID 1 starts a sentence."""
    block: list[TableRow] = []
    for number, line in enumerate(lines, 1):
        row = TableRow(number, _cells(line))
        if not any(row.cells) or line[0] == "#" or _RANGE_OR_EMPTY_NODE.fullmatch(row.cells[0]):
            continue
        if row.cells[0] == "1" and block:
            yield block
            block = []
        if len(row.cells) <= _LABEL or row.cells[0] != str(len(block) + 1):
            raise row.error(
                path, f"expected ten columns and the ID {len(block) + 1}. Mend the row."
            )
        block.append(row)
    if block:
        yield block


def _tag_column(path: Path, rows: list[TableRow], column: str | int | None) -> int:
    if column is None:
        choices = [_XPOS, _UPOS]
    else:
        choices = [_TAG_COLUMNS[column] if isinstance(column, str) else column - 1]
    for index in choices:
        if all(index < len(r.cells) for r in rows) and any(r.cells[index] != "_" for r in rows):
            return index
    raise SynvecError(
        f"{path} has no tags in column {column or 'upos or xpos'}. "
        "Set the task's `column` to one that is filled in."
    )


def _tagged(block: list[TableRow], column: int) -> Sentence:
    return Sentence([unescape(r.cells[_FORM]) for r in block], [r.cells[column] for r in block])


def _parsed(path: Path, block: list[TableRow], column: int) -> Sentence:
    for row in block:
        if not row.cells[_HEAD].isdecimal() or int(row.cells[_HEAD]) > len(block):
            cause = f"HEAD must be a number from 0 to {len(block)}. The parser needs gold trees."
            raise row.error(path, cause)
    coarse = [row.cells[_XPOS if row.cells[_UPOS] == "_" else _UPOS] for row in block]
    return _tagged(block, column)._replace(
        heads=[int(row.cells[_HEAD]) for row in block],
        labels=[row.cells[_LABEL] for row in block],
        is_punctuation=[tag in _PUNCTUATION for tag in coarse],
    )
