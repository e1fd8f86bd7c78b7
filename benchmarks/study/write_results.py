"""Write a study's verdicts into docs/results.md, and its tables and plots into docs/results/.

    python benchmarks/study/write_results.py contexts outputs/contexts
    python benchmarks/study/write_results.py won outputs/won_study

The CSV files beside this one hold the figures of Li et al. (2017), Tables 4 to 7, and of Nishida
and Nakayama (2017), Tables 1 to 4, under the names of our tasks.
"""

import argparse
import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from math import ceil
from pathlib import Path

import numpy as np
from claims import CONTEXTS, WON, Part, Scores, value
from plots import bars

from synvec.report.columns import Column
from synvec.report.comparison import Comparison
from synvec.report.estimates import Estimate
from synvec.report.rows import Row
from synvec.report.text_formats import markdown_table

HERE = Path(__file__).parent
DOCS = HERE.parents[1] / "docs"
CLAIMS = {"contexts": CONTEXTS, "won": WON}
ROWS = {"contexts": 13, "won": 8}
TABLES = {
    "contexts": [
        "pos chunk wnut17 google_lrcos msr_lrcos bats",
        "simlex rw men mr cr subj",
    ],
    "won": ["mlp_pos parse google ws353"],
}
PLOTS = {"contexts": "pos chunk simlex men bats mr", "won": "mlp_pos parse"}
HOLDS, FAILS, UNKNOWN = "holds", "does not hold", "cannot tell"
SUMMARY_HEAD = (
    "| Claim | Holds on | Does not hold on | Undecided, and would need |\n|---|---|---|---|\n"
)
CONTRASTS_HEAD = "| Claim | Task | Paper | Ours (95% interval) | Verdict |\n|---|---|--:|--:|---|\n"


def published(study: str, task: str) -> Scores:
    lines = csv.DictReader((HERE / f"{study}_paper.csv").read_text("utf-8").splitlines())
    return {line["row"]: float(line[task]) for line in lines if line[task]}


def weigh(part: Part, column: Column) -> dict[Row, float]:
    rows = {row.name: row for row in column.cells}
    weights = part.contrast({name: column.cells[row].mean.value for name, row in rows.items()})
    return {rows[name]: weight for name, weight in weights.items()}


def verdict(part: Part, found: Estimate) -> str:
    least, most = part.bounds
    if least < found.low and found.high < most:
        return HOLDS
    return FAILS if found.high < least or found.low > most else UNKNOWN


def needs(part: Part, column: Column, weights: dict[Row, float], found: Estimate) -> str:
    """What would bring the interval to one side of its bounds, if the estimate stayed as it is."""
    allowed = min(abs(found.value - bound) for bound in part.bounds) ** 2
    items = 1.96**2 * column.evidence.item_variance(
        np.array([weights.get(r, 0) for r in column.cells])
    )
    whole, seeds = (found.high - found.value) ** 2, min(column.cells[r].seeds for r in weights)
    if items < allowed / 2:
        return f"{ceil(seeds * (whole - items) / (allowed - items))} seeds"
    if (factor := whole / max(allowed, 1e-12)) > 100:
        return "over 100 times the items"
    return f"{ceil(factor)} times the items and seeds"


def judge(study: str, part: Part, columns: dict[str, Column]) -> tuple[str, str]:
    """The part's line in the summary, and its lines in the table of contrasts."""
    lines, tasks = "", {HOLDS: [], FAILS: [], UNKNOWN: []}
    for task in part.tasks.split():
        column, theirs = columns[task], published(study, task)
        weights = weigh(part, column)
        found = verdict(part, ours := column.contrast(weights))
        wanting = f" ({needs(part, column, weights, ours)})" if found == UNKNOWN else ""
        tasks[found].append(f"`{task}`{wanting}")
        figures = f"{ours.value:+.4f} ({ours.low:+.4f} to {ours.high:+.4f})"
        paper = f"{value(part.contrast(theirs), theirs):+.4f}"
        lines += f"| {part.claim} | `{task}` | {paper} | {figures} | {found} |\n"
    return f"| {part.claim} | {' | '.join(', '.join(names) for names in tasks.values())} |\n", lines


def score_tables(study: str, comparison: Comparison, columns: dict[str, Column]) -> Iterator[str]:
    for tasks in TABLES[study]:
        scores = replace(comparison, columns=[columns[task] for task in tasks.split()]).tables[0]
        yield markdown_table(scores)


def plots(study: str, comparison: Comparison, columns: dict[str, Column]) -> Iterator[str]:
    for task in PLOTS[study].split():
        image = f"{study}_{task}.svg"
        (DOCS / "results" / image).write_text(bars(comparison.rows, columns[task]), "utf-8")
        yield f"![{task}]({image})\n"


def generated(study: str, folder: Path) -> dict[str, str]:
    listed = folder / f"{study}.txt"  # the runs to use, in a folder that also holds trials
    names = listed.read_text().split() if listed.exists() else []
    comparison = Comparison.of([folder / "runs" / name for name in names] or [folder])
    if len(comparison.rows) != ROWS[study] or any(row.status for row in comparison.rows):
        raise SystemExit(f"{folder} does not hold the {ROWS[study]} finished rows of its study.")
    # A chosen trial is also its row's first seed, and keeps its dev scores.
    tested = {c.name.split()[0]: c for c in comparison.columns if c.split != "dev"}
    columns = {task: replace(column, name=task, title=task) for task, column in tested.items()}
    summary, contrasts = zip(*(judge(study, part, columns) for part in CLAIMS[study]), strict=True)
    return {
        f"{study} verdicts": SUMMARY_HEAD + "".join(summary),
        f"{study} contrasts": CONTRASTS_HEAD + "".join(contrasts),
        f"{study} scores": "\n".join(score_tables(study, comparison, columns)),
        f"{study} plots": "".join(plots(study, comparison, columns)),
    }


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
