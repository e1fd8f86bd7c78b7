"""A column: the rows' scores on one data set under one protocol, and which of them lead."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from synvec.report.estimates import Estimate, Evidence
from synvec.report.rows import Row
from synvec.runs.finding import Result, Test, titled_tests
from synvec.tasks.bootstrap import RESAMPLES, resampled_scores


@dataclass(frozen=True)
class Standing:
    mean: Estimate
    seeds: int
    coverage: float
    composed: float  # the share of the items that needed vectors composed from subwords
    mark: str  # "best", "tied" if it cannot be told from the best, or ""
    behind_at_most: float
    verdict: str  # "best", known to be "close", known to be "worse", or "unsure"


@dataclass(frozen=True, eq=False)
class Column:
    name: str  # the task, with a number if it has several columns
    title: str  # the task, with what sets this column apart
    test: Test
    metric: str
    split: str | None
    standings: dict[Row, Standing]
    evidence: Evidence  # about the rows of `standings`, in their order
    notes: list[str]

    @property
    def ranked(self) -> list[Row]:
        return sorted(self.standings, key=lambda row: -self.standings[row].mean.value)

    def contrast(self, weights: dict[Row, float]) -> Estimate:
        return self.evidence.estimate(np.array([weights.get(row, 0.0) for row in self.standings]))


def make_columns(rows: list[Row], margin: float) -> list[Column]:
    """A row is close if it is known to trail the best by `margin` at most."""
    titles = titled_tests(found for row in rows for found in row.runs)
    scored = {test: own for test in titles if (own := _results(rows, test))}
    columns = []
    for test, results in scored.items():
        variants = sorted(other for other in scored if other.task == test.task)
        name = f"{test.task} #{variants.index(test) + 1}" if len(variants) > 1 else test.task
        every = [result for own in results.values() for result in own]
        evidence = _evidence(list(results.values()))
        standings = dict(
            zip(results, _standings(list(results.values()), evidence, margin), strict=True)
        )
        notes = [*_notes(every), *[_describe_variant(name, every[0])] * (len(variants) > 1)]
        about = every[0]["metric"], every[0]["protocol"].get("split")
        columns.append(Column(name, titles[test], test, *about, standings, evidence, notes))
    return sorted(columns, key=lambda column: column.name)


def _results(rows: list[Row], test: Test) -> dict[Row, list[Result]]:
    held = {row: [found.results.get(test) for found in row.runs] for row in rows}
    scored = {row: [r for r in own if r and r["score"] is not None] for row, own in held.items()}
    return {row: own for row, own in scored.items() if own}


def _evidence(results: list[list[Result]]) -> Evidence:
    scores = [np.array([result["score"] for result in own]) for own in results]
    items = [result["items"] for own in results for result in own]
    resampled = resampled_scores(items) if all(items) else np.zeros((len(items), RESAMPLES))
    resampled = np.where(np.isnan(resampled), np.concatenate(scores)[:, None], resampled)
    return Evidence(scores, np.split(resampled, np.cumsum([len(own) for own in scores])[:-1]))


def _standings(
    results: list[list[Result]], evidence: Evidence, margin: float
) -> Iterator[Standing]:
    contenders, bounds = evidence.contenders, evidence.behind_at_most()
    for index, own in enumerate(results):
        mean = evidence.estimate(1.0 * (np.arange(len(results)) == index))
        shares = (fmean(r.get(key, 0) / r["total"] for r in own) for key in ("covered", "composed"))
        mark, verdict = ("tied", "unsure") if contenders[index] else ("", "worse")
        if index == evidence.means.argmax():
            mark = verdict = "best"
        elif bounds[index] <= margin:
            verdict = "close"
        yield Standing(
            mean, len(own), next(shares), next(shares), mark, float(bounds[index]), verdict
        )


def _notes(results: list[Result]) -> Iterator[str]:
    yield from dict.fromkeys(note for result in results for note in result["notes"])
    if len({result["covered"] for result in results}) > 1:
        yield "Coverage differs between rows; shared_with scores them on the same words."
    if len(composed := {result.get("composed", 0) for result in results}) > 1:
        yield (
            "The rows differ in how many items needed vectors composed from subwords: "
            f"from {min(composed):,} to {max(composed):,} of {results[0]['total']:,}."
        )
    if not all(result["items"] for result in results):
        yield "The task keeps no items, so intervals and tests leave out their noise."


def _describe_variant(name: str, result: Result) -> str:
    protocol = ", ".join(f"{k}={v}" for k, v in result["protocol"].items() if k != "seed")
    shared = ", on a shared vocabulary" if result["shared_digest"] else ""
    data = f"data {result['dataset_digest'][:6]} ({result['total']:,} items){shared}"
    return f"{name} in results.csv; {data}; {protocol}."
