"""A comparison for the terminal, and as Markdown. Users' text stays text."""

import re

import rich.table
from rich.console import Console
from rich.text import Text

from synvec.report.answers import Answer
from synvec.report.comparison import Comparison, Table, TableEntry
from synvec.runs.printing import printable

_STYLES = {"best": "bold", "clear": "bold", "unsure": "italic"}
_SIGNS = {"best": " *", "clear": " *", "unsure": " ~"}  # for where there are no styles
_NAME_WIDTH, _COLUMN_WIDTH, _MOST_ROWS = 30, 15, 30


def print_comparison(comparison: Comparison) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    at_once = max(1, (console.width - _NAME_WIDTH) // _COLUMN_WIDTH)
    for table in comparison.leading_tables(_MOST_ROWS):
        legend = table.legend.replace("bold", "bold (*)").replace("italics", "italics (~)")
        console.print(f"\n{table.title}. {legend}")
        for first in range(1, max(len(table.header), 2), at_once):
            part = rich.table.Table(
                *map(printable, table.header[:1] + table.header[first:][:at_once])
            )
            for line in table.lines:
                part.add_row(*map(_for_terminal, line[:1] + line[first:][:at_once]))
            console.print(part)
    for note in comparison.notes:
        console.print(printable(note), soft_wrap=True)
    for answer in comparison.answers:  # last, where a terminal leaves them in sight
        said = [f"{answer.title}. {answer.remark}"]
        for pick in answer.picks:
            said += [f"  {pick.reason}: {pick.name} ({pick.figures})", f"    {pick.run}"]
            if pick.command:
                said.append(f"    {pick.command}")
        console.print("", *map(printable, said), sep="\n", soft_wrap=True)


def as_markdown(comparison: Comparison) -> str:
    notes = "".join(f"- {plain_markdown(note)}\n" for note in comparison.notes)
    tables = (f"## {t.title}\n\n{t.legend}\n\n{markdown_table(t)}" for t in comparison.tables)
    return "\n".join([*map(_markdown_answer, comparison.answers), *tables, notes])


def _for_terminal(entry: TableEntry) -> Text:
    figure = printable(entry.text) + _SIGNS.get(entry.mark, ""), _STYLES.get(entry.mark, "")
    return Text.assemble(figure, (f"\n{entry.detail}", "dim"))


def _markdown_answer(answer: Answer) -> str:
    parts = [f"## {plain_markdown(answer.title)}", plain_markdown(answer.remark)]
    for pick in answer.picks:
        parts.append(plain_markdown(f"{pick.reason}: {pick.name} ({pick.figures}), in {pick.run}"))
        parts.append(pick.command and f"    {printable(pick.command)}")
    return "\n\n".join(filter(None, parts)) + "\n"


def plain_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(text.split()))


def markdown_table(table: Table) -> str:
    def cell(entry: TableEntry) -> str:
        stars = {"bold": "**", "italic": "*", "": ""}[_STYLES.get(entry.mark, "")]
        detail = f" ({plain_markdown(entry.detail)})" if entry.detail else ""
        return f"{stars}{plain_markdown(entry.text)}{stars}{detail}"

    lines = [map(plain_markdown, table.header), ["---", *["--:"] * (len(table.header) - 1)]]
    lines += [map(cell, line) for line in table.lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
