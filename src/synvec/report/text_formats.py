"""A comparison for the terminal, and as Markdown. Users' text stays text."""

import re

import rich.table
from rich.console import Console
from rich.text import Text

from synvec.report.answers import answer
from synvec.report.comparison import Cell, Comparison, Table
from synvec.runs.printing import printable

# For each mark, its style in a terminal, its sign where there are no styles, and its Markdown.
_MARKS = {
    "best": ("bold", " *", "**"),
    "clear": ("bold", " *", "**"),
    "unsure": ("italic", " ~", "*"),
}
_UNMARKED = "", "", ""
_NAME_WIDTH = 30
_COLUMN_WIDTH = 17
_MOST_ROWS = 30


def print_comparison(comparison: Comparison) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    for table in comparison.tables(_MOST_ROWS):
        legend = table.legend.replace("bold", "bold (*)").replace("italics", "italics (~)")
        console.print(f"\n{table.title}. {legend}")
        for part in table.parts(max(1, (console.width - _NAME_WIDTH) // _COLUMN_WIDTH)):
            drawn = rich.table.Table()
            for cell in part.header:
                drawn.add_column(_terminal_cell(cell), overflow="fold")
            for line in part.lines:
                drawn.add_row(*map(_terminal_cell, line))
            console.print(drawn)
    lines = list(comparison.notes)
    for column in comparison.columns:  # last, where a terminal leaves them in sight
        title, picks, remark = answer(column, comparison.margin)  # its paths work in any folder
        lines += ["", f"{title}. {remark}"]
        for pick in picks:
            lines.append(f"  {pick.reason}: {pick.name} ({pick.figures})")
            lines += [f"    {text}" for text in (pick.run, pick.command) if text]
    console.print(*map(printable, lines), sep="\n", soft_wrap=True)


def as_markdown(comparison: Comparison) -> str:
    parts = []
    for title, picks, remark in comparison.answers:
        parts += [f"## {plain_markdown(title)}", plain_markdown(remark)]
        for pick in picks:
            parts.append(
                plain_markdown(f"{pick.reason}: {pick.name} ({pick.figures}), in {pick.run}")
            )
            if pick.command:
                parts.append(f"    {printable(pick.command)}")
    for table in comparison.tables():
        parts += [f"## {table.title}", table.legend, markdown_table(table)]
    parts.append("\n".join(f"- {plain_markdown(note)}" for note in comparison.notes))
    return "\n\n".join(filter(None, parts)) + "\n"


def plain_markdown(text: str) -> str:
    """Escape text, so that Markdown shows it as it is."""
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(text.split()))


def markdown_table(table: Table) -> str:
    header = [plain_markdown(cell.text) for cell in table.header]
    rule = ["---"] + ["--:"] * (len(header) - 1)
    lines = [map(_markdown_cell, line) for line in table.lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in [header, rule, *lines])


def _terminal_cell(cell: Cell) -> Text:
    style, sign, _ = _MARKS.get(cell.mark, _UNMARKED)
    detail = re.sub(", (?=[A-Za-z])", "\n", printable(cell.detail))  # words go below figures
    return Text.assemble((printable(cell.text) + sign, style), (f"\n{detail}", "dim"))


def _markdown_cell(cell: Cell) -> str:
    _, _, stars = _MARKS.get(cell.mark, _UNMARKED)
    text = stars + plain_markdown(cell.text) + stars
    return f"{text} ({plain_markdown(cell.detail)})" if cell.detail else text
