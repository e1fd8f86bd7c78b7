"""Write a study's verdicts into docs/results.md, and its tables and plots into docs/results/.

    python benchmarks/study/write_results.py contexts outputs/contexts
    python benchmarks/study/write_results.py won outputs/won

The CSV files beside this one hold the figures of Li et al. (2017), Tables 4 to 7, and of Nishida
and Nakayama (2017), Tables 1 to 4, under the names of our tasks. There, Google is the mean of
its two parts, and BATS the mean of its four groups.

The pages' prose, and the commit that they name, are not generated: bring them up to date too.
"""

import argparse
import csv
import io
import re
from collections.abc import Callable, Iterator
from math import ceil
from pathlib import Path

from claims import CONTEXTS, EVERY_CORPUS, RIVALS, WON, Part, Scores, value
from plots import bars

from synvec.report.columns import Column
from synvec.report.comparison import Comparison
from synvec.report.estimates import Estimate
from synvec.report.rows import Row

HERE = Path(__file__).parent
DOCS = HERE.parents[1] / "docs"
CLAIMS = {"contexts": CONTEXTS, "won": WON}
# The lists of runs that a study leaves in its folder, and how many rows each must have
ROWS = {"contexts": {"contexts": 13}, "won": {"1M": 4, "5M": 10, "20M": 4, "German": 4}}
CONTEXTS_TASKS = "pos chunk wnut17 google_lrcos msr_lrcos bats simlex rw men mr cr subj"
CONTEXTS_TABLE = "pos men bats"
CONTEXTS_PLOTS = "pos chunk simlex men bats mr"
WON_TABLE = "mlp_pos@5M parse_frozen@5M google@5M ws353@5M"
HOLDS, FAILS, UNKNOWN = "holds", "does not hold", "cannot tell"
SUMMARY_HEAD = (
    "| Claim | Holds on | Does not hold on | Undecided, and would need |\n|---|---|---|---|\n"
)
Columns = dict[str, Column]
Lines = Iterator[list[str]]  # of a CSV file, whose header comes first


def published(study: str, task: str) -> Scores:
    lines = csv.DictReader((HERE / f"{study}_paper.csv").read_text("utf-8").splitlines())
    name = task.partition("@")[0]
    return {line["row"]: float(line[name]) for line in lines if line[name]}


def label(task: str) -> str:
    name, _, corpus = task.partition("@")
    return f"`{name}` {corpus}".strip()


def interval(found: Estimate) -> list[str]:
    return [f"{figure:.4f}" for figure in (found.value, found.low, found.high)]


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


def contrasts(study: str, columns: Columns) -> Lines:
    """Yield the difference that each claim is about, in the paper's tables and in our runs."""
    yield ["claim", "task", "paper", "ours", "low", "high", "verdict"]
    for part in CLAIMS[study]:
        for task in part.tasks.split():
            ours = columns[task].contrast(weigh(part, columns[task]))
            theirs = published(study, task)
            paper = value(part.contrast(theirs), theirs)
            yield [part.claim, task, f"{paper:.4f}", *interval(ours), verdict(part, ours)]


def gaps(columns: Columns) -> Lines:
    """Yield WON's lead over SSG on each corpus, without subwords and with them."""
    yield ["task", "model", "rival", "score", "rival_score", "lead", "low", "high"]
    for task in EVERY_CORPUS.split():
        column = columns[task]
        rows = {model_of(row): row for row in column.standings}
        for pair in RIVALS:
            won, ssg = (rows[model] for model in pair)
            both = [f"{column.standings[row].mean.value:.3f}" for row in (won, ssg)]
            yield [task, *pair, *both, *interval(column.contrast({won: 1, ssg: -1}))]


def all_scores(columns: Columns) -> Lines:
    """Yield each score of the contexts study. Its margin is half of its 95% interval."""
    yield ["task", "vectors", "score", "margin", "coverage", "verdict"]
    for task in CONTEXTS_TASKS.split():
        standings = columns[task].standings
        for row in sorted(standings, key=name_of):
            own = standings[row]
            figures = f"{own.mean.value:.3f}", f"{own.mean.margin:.3f}", f"{own.coverage:.2f}"
            yield [task, row.name, *figures, own.verdict]


def model_of(row: Row) -> str:
    return row.settings["model"]


def name_of(row: Row) -> str:
    return row.name


def means(columns: list[Column], name: Callable[[Row], str]) -> Iterator[str]:
    scores = [
        {name(row): f"{standing.mean.value:.3f}" for row, standing in column.standings.items()}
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


def write_tables(study: str, columns: Columns) -> None:
    """Write the full tables as CSV files, beside the study's page."""
    tables = {"contrasts": contrasts(study, columns)}
    if study == "won":
        tables["gaps"] = gaps(columns)
    else:
        tables["scores"] = all_scores(columns)
    for name, lines in tables.items():
        text = io.StringIO()  # so that a failure leaves the recorded file whole
        csv.writer(text, lineterminator="\n").writerows(lines)
        (DOCS / "results" / f"{study}_{name}.csv").write_text(text.getvalue(), "utf-8")


def write_pages(study: str, columns: Columns) -> None:
    """Replace the parts of the pages that are marked as generated."""
    texts = {"verdicts": "".join(summary(CLAIMS[study], columns))}
    if study == "won":
        texts["scores"] = "".join(means([columns[task] for task in WON_TABLE.split()], model_of))
    else:
        shown = [columns[task] for task in CONTEXTS_TABLE.split()]
        texts["scores"] = "".join(means(shown, name_of))
        texts["plots"] = "".join(plot(study, columns[task]) for task in CONTEXTS_PLOTS.split())
    marked = re.compile(rf"(<!-- generated: {study} (.+?) -->\n).*?(?=<!-- end -->)", re.DOTALL)
    for page in (DOCS / "results.md", DOCS / "results" / f"{study}.md"):
        page.write_text(marked.sub(lambda m: m[1] + texts[m[2]], page.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study", choices=CLAIMS)
    parser.add_argument("folder", type=Path, help="the study's output folder")
    given = parser.parse_args()
    scored = test_columns(given.study, given.folder)
    write_tables(given.study, scored)
    write_pages(given.study, scored)
