"""A column: the rows' scores on one data set under one protocol, and which of them lead."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from synvec.report.estimates import Estimate, Evidence
from synvec.report.rows import Row
from synvec.runs.finding import FoundRun, Result, Test, titled_tests
from synvec.runs.shared_items import restricted, shared_items
from synvec.tasks.bootstrap import RESAMPLES, can_resample, resampled_scores


@dataclass(frozen=True)
class Standing:
    """One row in one column."""

    mean: Estimate  # on the items that the rows share
    own_score: float  # on all that it covers, as its runs have it
    runs: list[FoundRun] = field(compare=False)  # those with a score; the first stands for them
    coverage: float
    composed: float  # the share of the items that needed vectors composed from subwords
    mark: str  # "best", "tied" if it cannot be told from the best, or ""
    behind_at_most: float
    verdict: str  # "best", known to be "close", known to be "worse", or "unsure"

    @property
    def margin(self) -> str:
        """Half of the interval, if anything is known of the noise."""
        half = self.mean.high - self.mean.value
        return f"±{half:.3f}" if half > 1e-9 else ""


@dataclass(frozen=True, eq=False)
class Column:
    name: str  # the task, with a number if it has several columns
    title: str  # the task, with what sets this column apart
    test: Test
    metric: str
    split: str | None
    shared: int | None  # the number of items that the rows are judged on, if they cover others too
    standings: dict[Row, Standing]
    evidence: Evidence  # about the rows of `standings`, in their order
    notes: list[str]

    @property
    def ranked(self) -> list[Row]:
        places = {
            row: (own.verdict != "best", -own.mean.value) for row, own in self.standings.items()
        }
        return sorted(places, key=places.__getitem__)

    @property
    def measure(self) -> str:
        return f"{self.metric} on {self.shared:,} shared items" if self.shared else self.metric

    def contrast(self, weights: dict[Row, float]) -> Estimate:
        return self.evidence.estimate(np.array([weights.get(row, 0.0) for row in self.standings]))


def make_columns(rows: list[Row], margin: float) -> list[Column]:
    """A row is close if it is known to trail the best by `margin` at most."""
    titles = titled_tests(found for row in rows for found in row.runs)
    scored = {test: own for test in titles if (own := _scored_runs(rows, test))}
    columns = []
    for test, runs in scored.items():
        variants = sorted(other for other in scored if other.task == test.task)
        name = f"{test.task} #{variants.index(test) + 1}" if len(variants) > 1 else test.task
        columns.append(_column(name, titles[test], test, runs, margin))
    return sorted(columns, key=lambda column: column.name)


def _scored_runs(rows: list[Row], test: Test) -> dict[Row, list[FoundRun]]:
    def has_score(found: FoundRun) -> bool:
        return found.results.get(test, {}).get("score") is not None

    return {row: own for row in rows if (own := list(filter(has_score, row.runs)))}


def _column(
    name: str, title: str, test: Test, runs: dict[Row, list[FoundRun]], margin: float
) -> Column:
    results = {row: [found.results[test] for found in own] for row, own in runs.items()}
    shared, kept = shared_items(list(results.values()))
    rows = [list(runs)[index] for index in kept]
    judged = [
        [r if shared is None else restricted(r, shared) for r in results[row]] for row in rows
    ]
    evidence = _evidence(judged, [row.has_seeds for row in rows])
    standings = dict(_standings({row: runs[row] for row in rows}, test, evidence, margin))
    every, count = (
        [r for row in rows for r in results[row]],
        None if shared is None else shared.sum(),
    )
    notes = list(_notes(every, count))
    for row in (row for row in runs if row not in standings):
        score, covered = fmean(r["score"] for r in results[row]), results[row][0]["covered"]
        notes.append(f"{row.name} scores {score:.3f}, on too few items ({covered}) to be compared.")
    if name != test.task:
        notes.append(_describe_variant(name, every[0]))
    metric, split = every[0]["metric"], every[0]["protocol"].get("split")
    return Column(
        name, title, test, metric, split, count and int(count), standings, evidence, notes
    )


def _evidence(results: list[list[Result]], has_seeds: list[bool]) -> Evidence:
    scores = [np.array([result["score"] for result in own]) for own in results]
    items = [result["items"] for own in results for result in own]
    resampled = (
        resampled_scores(items) if can_resample(items) else np.zeros((len(items), RESAMPLES))
    )
    resampled = np.where(np.isnan(resampled), np.concatenate(scores)[:, None], resampled)
    by_row = np.split(resampled, np.cumsum([len(own) for own in scores])[:-1])
    return Evidence(scores, by_row, has_seeds)


def _standings(
    runs: dict[Row, list[FoundRun]], test: Test, evidence: Evidence, margin: float
) -> Iterator[tuple[Row, Standing]]:
    contenders, bounds = evidence.contenders, evidence.behind_at_most()
    places = [  # a run goes before its exported file
        (row.may_be_best, mean, row.has_seeds)
        for row, mean in zip(runs, evidence.means, strict=True)
    ]
    best = places.index(max(places))
    for index, (row, own) in enumerate(runs.items()):
        results = [found.results[test] for found in own]
        mark, verdict = ("tied", "unsure") if contenders[index] else ("", "worse")
        if index == best and row.search != "short trial":
            mark = verdict = "best"
        elif bounds[index] <= margin:
            verdict = "close"
        standing = Standing(
            mean=evidence.estimate(1.0 * (np.arange(len(runs)) == index)),
            own_score=fmean(result["score"] for result in results),
            runs=own,
            coverage=fmean(result["covered"] / result["total"] for result in results),
            composed=fmean(result.get("composed", 0) / result["total"] for result in results),
            mark=mark,
            behind_at_most=float(bounds[index]),
            verdict=verdict,
        )
        yield row, standing


def _notes(results: list[Result], shared: int | None) -> Iterator[str]:
    yield from dict.fromkeys(note for result in results for note in result["notes"])
    total = results[0]["total"]
    if shared is not None:
        yield f"The rows are judged on the {shared:,} of {total:,} items that all of them cover."
    if len(composed := {result.get("composed", 0) for result in results}) > 1:
        yield (
            "The rows differ in how many items needed vectors composed from subwords: "
            f"from {min(composed):,} to {max(composed):,} of {total:,}."
        )
    if not can_resample([result["items"] for result in results]):
        yield "The task keeps no items to resample, so intervals and tests leave out their noise."


def _describe_variant(name: str, result: Result) -> str:
    protocol = ", ".join(f"{k}={v}" for k, v in result["protocol"].items() if k != "seed")
    shared = ", on a shared vocabulary" if result["shared_digest"] else ""
    data = f"data {result['dataset_digest'][:6]} ({result['total']:,} items){shared}"
    return f"{name} in results.csv; {data}; {protocol}."
