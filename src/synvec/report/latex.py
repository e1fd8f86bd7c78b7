"""A comparison's tables for a paper. They need booktabs, and fit a column of any width."""

import re
import textwrap
from itertools import accumulate

from synvec.report.comparison import Comparison, Table, TableEntry
from synvec.runs.printing import printable

_COLUMNS = 3  # of scores in one table, so that it fits half a page's width
_LINES_OF_TEXT = 42  # that a page holds below the caption
_CHARACTERS_A_LINE = 42, 32, 23, 15  # of the first column, by the number of the others
_COMMANDS = {"best": r"\textbf", "clear": r"\textbf", "unsure": r"\textit"}
_ESCAPES = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_ESCAPES |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"}
_ESCAPES |= {"[": "{[}", "*": "{*}", "≈": r"$\approx$"} | {s: f"\\{s}" for s in "&%$#_{}"}
_LONGEST_WORD = 16  # characters that fit the narrowest first column


def as_latex(comparison: Comparison) -> str:
    parts = ["% Needs \\usepackage{booktabs}.\n"]
    most = _fitting([_short(row.name) for row in comparison.ranked], len(comparison.columns))
    for table in comparison.leading_tables(most):
        starts = range(1, max(len(table.header), 2), _COLUMNS)
        parts += [_table(table, first, number) for number, first in enumerate(starts, 1)]
    return "\n".join(parts)


def _short(name: str) -> str:
    """`window=5` for `context.window=5`, and a path's last part for the path."""
    name = re.sub(r"(?<![^ =])/\S*/(?=\S)", "", name)
    return re.sub(r"(?<= )(context|corpus|model|optimizer|postprocess)\.(?=[\w.]+=)", "", name)


def _fitting(names: list[str], columns: int) -> int:
    """How many of a table's first lines fit on a page."""
    width = _CHARACTERS_A_LINE[min(columns, _COLUMNS)]
    heights = accumulate(max(3, len(textwrap.wrap(name, width)) + 1) for name in names)
    return max(1, sum(height <= _LINES_OF_TEXT for height in heights))


def _table(table: Table, first: int, number: int) -> str:
    chosen = [0, *range(first, min(first + _COLUMNS, len(table.header)))]
    label = f"tab:{table.title.split()[0].lower()}" + (f"-{number}" if number > 1 else "")
    count = len(chosen) - 1
    widths = rf"@{{}}p{{\dimexpr{1 - 0.19 * count:.2f}\linewidth-{2 * count}\tabcolsep}}"
    widths += r"p{0.19\linewidth}" * count + "@{}"
    header = [TableEntry(table.header[n], table.measures[n - 1] if n else "") for n in chosen]
    most = _fitting([f"{line[0].text} {line[0].detail}" for line in table.lines], count)
    most = len(table.lines) if table.title.startswith("Scores") else most  # those were chosen
    lines = [_line([line[n] for n in chosen]) for line in table.lines[:most]]
    title = table.title if most == len(table.lines) else f"The first {most} {table.title.lower()}"
    return "\n".join(
        [
            r"\begin{table}\centering\footnotesize\setlength{\tabcolsep}{2pt}",
            rf"\caption{{{_plain(f'{title}. {table.legend}')}}}\label{{{label}}}",
            rf"\begin{{tabular}}{{{widths}}}\toprule",
            _line(header) + r"\midrule",
            *lines,
            "\\bottomrule\\end{tabular}\\end{table}\n",
        ]
    )


def _line(entries: list[TableEntry]) -> str:
    texts = []
    for place, entry in enumerate(entries):
        side, longest = (r"\raggedleft", 8) if place else (r"\raggedright", _LONGEST_WORD)
        detail = rf"\par{{\scriptsize {_plain(entry.detail, longest)}\par}}" if entry.detail else ""
        text = _plain(_short(entry.text), longest)
        texts.append(f"{side}{_COMMANDS.get(entry.mark, '')}{{{text}}}{detail}")
    return " & ".join(texts) + r" \tabularnewline"


def _plain(text: str, longest: int = 99) -> str:
    """Escaped, with places to break a word that is too long for its column."""
    words = []
    for word in printable(text).split():
        pieces = (
            re.findall(rf"[^._=/-]{{0,{longest // 2}}}.?", word) if len(word) > longest else [word]
        )
        escaped = (piece.translate(str.maketrans(_ESCAPES)) for piece in pieces if piece)
        words.append(r"\allowbreak{}".join(escaped))
    return " ".join(words)
