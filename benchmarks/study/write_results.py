"""Write a study's verdicts into docs/results.md, and its tables and plots into docs/results/.

    python benchmarks/study/write_results.py contexts outputs/contexts
    python benchmarks/study/write_results.py won outputs/won

The CSV files beside this one hold the figures of Li et al. (2017), Tables 4 to 7, and of Nishida
and Nakayama (2017), Tables 1 to 4, under the names of our tasks.
"""

import argparse
import csv
import re
from collections.abc import Iterator
from math import ceil
from pathlib import Path

from claims import CONTEXTS, EVERY_CORPUS, RIVALS, WON, Part, Scores, value
from plots import bars

from synvec.report.columns import Column
from synvec.report.comparison import MARGIN, Comparison
from synvec.report.estimates import Estimate
from synvec.report.rows import Row
from synvec.report.text_formats import markdown_table

HERE = Path(__file__).parent
DOCS = HERE.parents[1] / "docs"
CLAIMS = {"contexts": CONTEXTS, "won": WON}
# The lists of runs that a study leaves in its folder, and how many rows each must have
ROWS = {"contexts": {"contexts": 13}, "won": {"1M": 4, "5M": 10, "20M": 4, "German": 4}}
CONTEXTS_TABLES = "pos chunk wnut17 google_lrcos msr_lrcos bats", "simlex rw men mr cr subj"
CONTEXTS_PLOTS = "pos chunk simlex men bats mr"
WON_TABLE = "mlp_pos@5M parse_frozen@5M google@5M ws353@5M"
HOLDS, FAILS, UNKNOWN = "holds", "does not hold", "cannot tell"
SUMMARY_HEAD = (
    "| Claim | Holds on | Does not hold on | Undecided, and would need |\n|---|---|---|---|\n"
)
CONTRASTS_HEAD = "| Claim | Task | Paper | Ours (95% interval) | Verdict |\n|---|---|--:|--:|---|\n"
GAPS_HEAD = (
    "| Task | WON | SSG | WON's lead | WON, subwords | SSG, subwords | WON's lead |\n"
    "|---|--:|--:|--:|--:|--:|--:|\n"
)
Columns = dict[str, Column]


def published(study: str, task: str) -> Scores:
    lines = csv.DictReader((HERE / f"{study}_paper.csv").read_text("utf-8").splitlines())
    name = task.partition("@")[0]
    return {line["row"]: float(line[name]) for line in lines if line[name]}


def label(task: str) -> str:
    name, _, corpus = task.partition("@")
    return f"`{name}` {corpus}".strip()


def interval(found: Estimate) -> str:
    return f"{found.value:+.4f} ({found.low:+.4f} to {found.high:+.4f})"


def weigh(part: Part, column: Column) -> dict[Row, float]:
    rows = {row.name: row for row in column.standings}
    weights = part.contrast({name: column.standings[row].mean.value for name, row in rows.items()})
    return {rows[name]: weight for name, weight in weights.items()}


def verdict(part: Part, found: Estimate) -> str:
    least, most = part.bounds
    if least < found.low and found.high < most:
        return HOLDS
    return FAILS if found.high < least or found.low > most else UNKNOWN


def needs(part: Part, column: Column, weights: dict[Row, float], found: Estimate) -> str:
    """What would bring the interval to one side of its bounds, if the estimate stayed as it is."""
    allowed = min(abs(found.value - bound) for bound in part.bounds) ** 2
    items = 1.96**2 * column.item_variance(weights)
    whole, seeds = (
        (found.high - found.value) ** 2,
        min(len(column.standings[r].runs) for r in weights),
    )
    if items < allowed / 2:
        return f"{ceil(seeds * (whole - items) / (allowed - items))} seeds"
    if (factor := whole / max(allowed, 1e-12)) > 100:
        return "over 100 times the items"
    return f"{ceil(factor)} times the items and seeds"


def summary(parts: list[Part], columns: Columns) -> Iterator[str]:
    yield SUMMARY_HEAD
    for part in parts:
        tasks: dict[str, list[str]] = {HOLDS: [], FAILS: [], UNKNOWN: []}
        for task in part.tasks.split():
            weights = weigh(part, column := columns[task])
            found = verdict(part, ours := column.contrast(weights))
            wanting = f" ({needs(part, column, weights, ours)})" if found == UNKNOWN else ""
            tasks[found].append(label(task) + wanting)
        yield f"| {part.claim} | {' | '.join(', '.join(names) for names in tasks.values())} |\n"


def contrasts(study: str, columns: Columns) -> Iterator[str]:
    yield CONTRASTS_HEAD
    for part in CLAIMS[study]:
        for task in part.tasks.split():
            ours, theirs = (
                columns[task].contrast(weigh(part, columns[task])),
                published(study, task),
            )
            figures = f"{value(part.contrast(theirs), theirs):+.4f} | {interval(ours)}"
            yield f"| {part.claim} | {label(task)} | {figures} | {verdict(part, ours)} |\n"


def gaps(columns: Columns) -> Iterator[str]:
    yield GAPS_HEAD
    for task in EVERY_CORPUS.split():
        column, entries = columns[task], [label(task)]
        rows = {row.settings["model"]: row for row in column.standings}
        for won, ssg in ([rows[model] for model in pair] for pair in RIVALS):
            entries += [f"{column.standings[row].mean.value:.3f}" for row in (won, ssg)]
            entries.append(interval(column.contrast({won: 1, ssg: -1})))
        yield f"| {' | '.join(entries)} |\n"


def score_table(columns: list[Column]) -> str:
    rows = sorted({row for column in columns for row in column.standings}, key=lambda row: row.name)
    return markdown_table(Comparison(rows, columns, MARGIN).scores(rows)) + "\n"


def means(columns: list[Column]) -> Iterator[str]:
    scores = [
        {
            row.settings["model"]: f"{standing.mean.value:.3f}"
            for row, standing in column.standings.items()
        }
        for column in columns
    ]
    yield f"| Model | {' | '.join(f'`{column.name}`' for column in columns)} |\n"
    yield f"|---|{'--:|' * len(columns)}\n"
    for model in sorted({model for task in scores for model in task}):
        yield f"| `{model}` | {' | '.join(task.get(model, '') for task in scores)} |\n"


def plot(study: str, column: Column) -> str:
    image = f"{study}_{column.name}.svg"
    (DOCS / "results" / image).write_text(bars(column), "utf-8")
    return f"![{column.name}]({image})\n"


def test_columns(study: str, folder: Path) -> Columns:
    columns = {}
    for table, n_rows in ROWS[study].items():
        listed = folder / f"{table}.txt"
        names = listed.read_text().split() if listed.exists() else []
        comparison = Comparison.of([folder / "runs" / name for name in names]) if names else None
        if not comparison or [row.status for row in comparison.rows] != [""] * n_rows:
            raise SystemExit(f"{listed} does not list {n_rows} finished rows. Run the study again.")
        # A chosen trial is also its row's first seed, and keeps its dev scores.
        for column in (column for column in comparison.columns if column.split != "dev"):
            task = column.name.split()[0]
            key = task if table == study else f"{task}@{table}"
            column.name = column.title = task
            columns[key] = column
    return columns


def generated(study: str, folder: Path) -> dict[str, str]:
    columns = test_columns(study, folder)
    texts = {
        "verdicts": "".join(summary(CLAIMS[study], columns)),
        "contrasts": "".join(contrasts(study, columns)),
    }
    if study == "won":
        texts["gaps"] = "".join(gaps(columns))
        texts["scores"] = "".join(means([columns[task] for task in WON_TABLE.split()]))
    else:
        tables = ([columns[task] for task in tasks.split()] for tasks in CONTEXTS_TABLES)
        texts["scores"] = "\n".join(map(score_table, tables))
        texts["plots"] = "".join(plot(study, columns[task]) for task in CONTEXTS_PLOTS.split())
    return {f"{study} {name}": text for name, text in texts.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study", choices=CLAIMS)
    parser.add_argument("folder", type=Path, help="the study's output folder")
    given = parser.parse_args()
    texts = generated(given.study, given.folder)
    marked = re.compile(
        rf"(<!-- generated: ({given.study} .+?) -->\n).*?(?=<!-- end -->)", re.DOTALL
    )
    for page in (DOCS / "results.md", DOCS / "results" / f"{given.study}.md"):
        page.write_text(marked.sub(lambda m: m[1] + texts[m[2]], page.read_text("utf-8")), "utf-8")
