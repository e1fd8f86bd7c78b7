"""Write the generated parts of docs/results.md, and its plots, from the runs of both studies.

    python benchmarks/study/write_results.py outputs/contexts_study outputs/won_study

The CSV files beside this one hold the figures of Li et al. (2017), Tables 4 to 7, and of Nishida
and Nakayama (2017), Tables 1 to 4, under the names of our tasks.
"""

import argparse
import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from claims import CONTEXTS, WON, Part, Scores, value
from plots import bars

from synvec.report.columns import Column
from synvec.report.comparison import Comparison
from synvec.report.estimates import Estimate
from synvec.report.text_formats import markdown_table

HERE = Path(__file__).parent
DOCS = HERE.parents[1] / "docs"
CLAIMS = {"contexts": CONTEXTS, "won": WON}
ROWS = {"contexts": 13, "won": 8}
TABLES = {
    "contexts": [
        "pos chunk wnut17 wikigold google_lrcos msr_lrcos bats",
        "ws353_sim simlex rw ws353_rel men mturk",
        "mr cr subj rt2k imdb",
    ],
    "won": ["mlp_pos parse google ws353 mc rg"],
}
PLOTS = {"contexts": "pos chunk ws353_sim ws353_rel bats mr", "won": "mlp_pos parse"}
HOLDS, FAILS, UNKNOWN = "holds", "does not hold", "cannot tell"


def published(study: str, task: str) -> Scores:
    lines = csv.DictReader((HERE / f"{study}_paper.csv").read_text("utf-8").splitlines())
    return {line["row"]: float(line[task]) for line in lines if line[task]}


def measured(part: Part, column: Column) -> Estimate:
    rows = {row.name: row for row in column.cells}
    weights = part.contrast({name: column.cells[row].mean.value for name, row in rows.items()})
    return column.contrast({rows[name]: weight for name, weight in weights.items()})


def verdict(part: Part, found: Estimate) -> str:
    least, most = part.bounds
    if least < found.low and found.high < most:
        return HOLDS
    return FAILS if found.high < least or found.low > most else UNKNOWN


def judge(study: str, claim: str, columns: dict[str, Column]) -> tuple[str, str]:
    """The claim's line in the summary, and its table."""
    lines, verdicts = [], []
    for part in CLAIMS[study][claim]:
        for task in part.tasks.split():
            ours, theirs = measured(part, columns[task]), published(study, task)
            verdicts.append(verdict(part, ours))
            figures = f"{ours.value:+.4f} ({ours.low:+.4f} to {ours.high:+.4f})"
            paper = f"{value(part.contrast(theirs), theirs):+.4f}"
            lines.append(f"| {part.name} | `{task}` | {paper} | {figures} | {verdicts[-1]} |\n")
    overall = next(v for v in (FAILS, UNKNOWN, HOLDS) if v in verdicts)
    counts = " | ".join(str(verdicts.count(v)) for v in (HOLDS, UNKNOWN, FAILS))
    header = "| Contrast | Task | Paper | Ours (95% interval) | Verdict |\n|---|---|--:|--:|---|\n"
    return f"| {claim} | **{overall}** | {counts} |\n", f"#### {claim}\n\n{header}{''.join(lines)}"


def score_tables(study: str, comparison: Comparison, columns: dict[str, Column]) -> Iterator[str]:
    for tasks in TABLES[study]:
        scores = replace(comparison, columns=[columns[task] for task in tasks.split()]).tables[0]
        yield markdown_table(scores)


def plots(study: str, comparison: Comparison, columns: dict[str, Column]) -> Iterator[str]:
    for task in PLOTS[study].split():
        image = Path("images", f"{study}_{task}.svg")
        (DOCS / image).write_text(bars(comparison.rows, columns[task]), "utf-8")
        yield f"![{task}]({image})\n"


def generated(folders: dict[str, Path]) -> dict[str, str]:
    parts = {"verdicts": f"| Claim | Verdict | Parts that hold | {UNKNOWN} | do not hold |\n"}
    parts["verdicts"] += "|---|---|--:|--:|--:|\n"
    for study, folder in folders.items():
        comparison = Comparison.of([folder])
        if len(comparison.rows) != ROWS[study] or any(row.status for row in comparison.rows):
            raise SystemExit(
                f"{folder} does not hold the {ROWS[study]} finished rows of its study."
            )
        columns = {column.name: column for column in comparison.columns}
        lines, tables = zip(*(judge(study, c, columns) for c in CLAIMS[study]), strict=True)
        parts["verdicts"] += "".join(lines)
        parts[f"{study} claims"] = "\n".join(tables)
        parts[f"{study} scores"] = "\n".join(score_tables(study, comparison, columns))
        parts[f"{study} plots"] = "".join(plots(study, comparison, columns))
    return parts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in CLAIMS:
        parser.add_argument(name, type=Path, help=f"the output_dir of sweeps/{name}_study.yaml")
    texts, page = generated(vars(parser.parse_args())), DOCS / "results.md"
    marked = re.compile(r"(<!-- generated: (.+?) -->\n).*?(?=<!-- end -->)", re.DOTALL)
    page.write_text(marked.sub(lambda m: m[1] + texts[m[2]], page.read_text("utf-8")), "utf-8")
