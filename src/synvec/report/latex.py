"""A comparison's tables for a paper. They need booktabs, and fit a column of any width."""

import re
from collections.abc import Iterator
from textwrap import wrap

from synvec.report.comparison import Cell, Comparison, Table
from synvec.runs.printing import printable

_MOST_LINES = 20  # of the scores, and of the effects
_COLUMNS = 3  # of scores in one table, so that it fits half a page's width
_LINES_OF_TEXT = 44  # that a page holds below the caption
_NAME_WIDTHS = 42, 32, 23, 15  # the first column's characters, by the number of the others
_FIGURE_WIDTH = 9  # the characters of each other column
_STYLES = {"best": r"\textbf", "clear": r"\textbf", "unsure": r"\textit"}
_ESCAPES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "≈": r"$\approx$",
    "[": "{[}",
    "*": "{*}",
} | {sign: f"\\{sign}" for sign in "&%$#_{}"}


def as_latex(comparison: Comparison) -> str:
    texts = ["% Needs \\usepackage{booktabs}.\n"]
    for table in comparison.tables(_MOST_LINES):
        label = table.title.split()[0].lower()
        if len(table.lines) > _MOST_LINES:
            title = f"{table.title} (the first {_MOST_LINES})"
            table = table._replace(title=title, lines=table.lines[:_MOST_LINES])
        pages = (page for part in table.parts(_COLUMNS) for page in _pages(part))
        for number, page in enumerate(pages, 1):
            texts.append(_table(page, label if number == 1 else f"{label}-{number}"))
    return "\n".join(texts)


def short_name(name: str) -> str:
    """Shorten `context.window=5` to `window=5`, and a path to its last part."""
    name = re.sub(r"(?<![^ =])[^ =]*/(?=\S)", "", name)
    return re.sub(r"(?<= )(context|corpus|model|optimizer|postprocess)\.(?=[\w.]+=)", "", name)


def _pages(table: Table) -> Iterator[Table]:
    """Split a table into tables that each fit on a page."""
    lines: list[list[Cell]] = []
    for line in table.lines:
        if lines and sum(map(_height, [table.header, *lines, line])) > _LINES_OF_TEXT:
            yield table._replace(lines=lines)
            lines = []
        lines.append(line)
    yield table._replace(lines=lines)


def _height(cells: list[Cell]) -> int:
    """Estimate the lines of text in the tallest of some cells."""
    widths = _NAME_WIDTHS[len(cells) - 1], *[_FIGURE_WIDTH] * _COLUMNS
    return max(
        len(wrap(short_name(cell.text), width) + wrap(cell.detail, width))
        for cell, width in zip(cells, widths, strict=False)
    )


def _table(table: Table, label: str) -> str:
    count = len(table.header) - 1
    widths = rf"p{{\dimexpr{1 - 0.19 * count:.2f}\linewidth-{2 * count}\tabcolsep}}"
    widths += r"p{0.19\linewidth}" * count
    return "\n".join(
        [
            r"\begin{table}\centering\footnotesize\setlength{\tabcolsep}{2pt}",
            rf"\caption{{{_escaped(f'{table.title}. {table.legend}')}}}\label{{tab:{label}}}",
            rf"\begin{{tabular}}{{@{{}}{widths}@{{}}}}\toprule",
            _line(table.header) + r"\midrule",
            *map(_line, table.lines),
            "\\bottomrule\\end{tabular}\\end{table}\n",
        ]
    )


def _line(cells: list[Cell]) -> str:
    name = r"\raggedright" + _cell(cells[0], longest=16)
    figures = [r"\raggedleft" + _cell(cell, longest=8) for cell in cells[1:]]
    return " & ".join([name, *figures]) + r" \tabularnewline"


def _cell(cell: Cell, longest: int) -> str:
    text = f"{_STYLES.get(cell.mark, '')}{{{_escaped(short_name(cell.text), longest)}}}"
    if cell.detail:
        text += rf"\par{{\scriptsize {_escaped(cell.detail, longest)}\par}}"
    return text


def _escaped(text: str, longest: int = 99) -> str:
    """Escape text, and allow breaks within each word of more than `longest` characters."""
    words = []
    for word in printable(text).split():
        pieces = [word]
        if len(word) > longest:
            pieces = re.findall(rf"[^._=/-]{{0,{longest // 2}}}.?", word)
        escaped = (piece.translate(str.maketrans(_ESCAPES)) for piece in pieces if piece)
        words.append(r"\allowbreak{}".join(escaped))
    return " ".join(words)
