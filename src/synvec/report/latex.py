"""A comparison's tables for a paper. They need booktabs, and fit a column of any width."""

import re
import textwrap
from itertools import accumulate

from synvec.report.comparison import Cell, Comparison, Table
from synvec.runs.printing import printable

_COLUMNS = 3  # of scores in one table, so that it fits half a page's width
_LINES_OF_TEXT = 42  # that a page holds below the caption
_CHARACTERS_A_LINE = 42, 32, 23, 15  # of the first column, by the number of the others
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
    names = [_short(row.name) for row in comparison.ranked]
    tables = comparison.tables(_fitting(names, len(comparison.columns)))
    if len(tables) > 1:
        effects = tables[1]
        names = [f"{line[0].text} {line[0].detail}" for line in effects.lines]
        most = _fitting(names, len(effects.header) - 1)
        if most < len(names):
            title = f"The first {most} effects"
            tables[1] = effects._replace(title=title, lines=effects.lines[:most])
    parts = ["% Needs \\usepackage{booktabs}.\n"]
    for table, label in zip(tables, ["scores", "effects"], strict=False):
        for number, part in enumerate(table.parts(_COLUMNS), 1):
            parts.append(_table(part, label if number == 1 else f"{label}-{number}"))
    return "\n".join(parts)


def _short(name: str) -> str:
    """Shorten `context.window=5` to `window=5`, and a path to its last part."""
    name = re.sub(r"(?<![^ =])/\S*/(?=\S)", "", name)
    return re.sub(r"(?<= )(context|corpus|model|optimizer|postprocess)\.(?=[\w.]+=)", "", name)


def _fitting(names: list[str], columns: int) -> int:
    """Return how many of the lines with these names fit on a page."""
    width = _CHARACTERS_A_LINE[min(columns, _COLUMNS)]
    heights = accumulate(max(3, len(textwrap.wrap(name, width)) + 1) for name in names)
    return max(1, sum(height <= _LINES_OF_TEXT for height in heights))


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
    text = f"{_STYLES.get(cell.mark, '')}{{{_escaped(_short(cell.text), longest)}}}"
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
