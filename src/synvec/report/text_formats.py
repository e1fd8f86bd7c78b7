"""A comparison for the terminal, and as CSV, Markdown and LaTeX. Users' text stays text."""

import csv
import io
import re
from typing import Any

import rich.table
from rich.console import Console
from rich.text import Text

from synvec.report.comparison import Comparison, Table, TableEntry

_STYLES = {"best": "bold", "clear": "bold", "tied": "italic", "": ""}
_SIGNS = {"best": " *", "clear": " *", "tied": " ~", "": ""}  # for where there are no styles
_NAME_WIDTH, _COLUMN_WIDTH = 30, 15
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"}
_LATEX |= {"[": "{[}", "*": "{*}", "\n": " ", **{sign: f"\\{sign}" for sign in "&%$#_{}"}}


def print_comparison(comparison: Comparison) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    at_once = max(1, (console.width - _NAME_WIDTH) // _COLUMN_WIDTH)
    for table in comparison.tables:
        legend = table.legend.replace("bold", "bold (*)").replace("italics", "italics (~)")
        console.print(f"\n{table.title}. {legend}")
        for first in range(1, max(len(table.header), 2), at_once):
            part = rich.table.Table(*table.header[:1], *table.header[first:][:at_once])
            for line in table.lines:
                part.add_row(*map(_for_terminal, line[:1] + line[first:][:at_once]))
            console.print(part)
    for note in comparison.notes:
        console.print(note, soft_wrap=True)


def as_csv(records: list[dict[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, field_names(records), lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: _no_formula(value) for key, value in r.items()} for r in records)
    return text.getvalue()


def field_names(records: list[dict[str, Any]]) -> list[str]:
    """Plain names first, then the settings."""
    names = dict.fromkeys(key for record in records for key in record)
    return sorted(names, key=lambda name: "." in name)


def as_markdown(comparison: Comparison) -> str:
    notes = "".join(f"- {_plain_markdown(note)}\n" for note in comparison.notes)
    tables = (f"## {t.title}\n\n{t.legend}\n\n{markdown_table(t)}" for t in comparison.tables)
    return "\n".join([*tables, notes])


def as_latex(comparison: Comparison) -> str:
    return "\n".join(map(_latex_table, comparison.tables))


def _for_terminal(entry: TableEntry) -> Text:
    figure = entry.text + _SIGNS[entry.mark], _STYLES[entry.mark]
    return Text.assemble(figure, (f"\n{entry.detail}", "dim"))


def _no_formula(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value


def _plain_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(text.split()))


def markdown_table(table: Table) -> str:
    def cell(entry: TableEntry) -> str:
        stars = {"bold": "**", "italic": "*", "": ""}[_STYLES[entry.mark]]
        detail = f" ({_plain_markdown(entry.detail)})" if entry.detail else ""
        return f"{stars}{_plain_markdown(entry.text)}{stars}{detail}"

    lines = [map(_plain_markdown, table.header), ["---", *["--:"] * (len(table.header) - 1)]]
    lines += [map(cell, line) for line in table.lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _plain_latex(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def _latex_table(table: Table) -> str:
    def cell(entry: TableEntry) -> str:
        command = {"bold": r"\textbf", "italic": r"\textit", "": ""}[_STYLES[entry.mark]]
        return rf"{command}{{{_plain_latex(entry.text)}}} {{\tiny {_plain_latex(entry.detail)}}}"

    header = " & ".join(map(_plain_latex, table.header))
    return "\n".join(
        [
            rf"\begin{{table}}\centering\caption{{{_plain_latex(table.legend)}}}",
            rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}\hline",
            rf"{header} \\ \hline",
            *(" & ".join(map(cell, line)) + r" \\" for line in table.lines),
            "\\hline\\end{tabular}\\end{table}\n",
        ]
    )
