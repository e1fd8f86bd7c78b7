"""A column: the rows' scores on one data set under one protocol, and which of them lead."""

from collections.abc import Iterator
from dataclasses import dataclass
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
    runs: list[FoundRun]  # those with a score; the first stands for them
    coverage: float
    composed: float  # the share of the items that needed vectors composed from subwords
    mark: str  # "best", "tied" if it cannot be told from the best, or ""
    behind_at_most: float
    verdict: str  # "best", known to be "close", known to be "worse", or "unsure"

    @property
    def margin(self) -> str:
        """Return half of the interval as text, or nothing if the noise is unknown."""
        return f"±{self.mean.margin:.3f}" if self.mean.margin > 1e-9 else ""


class Column:
    """Judges the rows on one test. A row is close if it trails the best by `margin` at most."""

    def __init__(
        self, name: str, title: str, test: Test, runs: dict[Row, list[FoundRun]], margin: float
    ) -> None:
        self.name = name  # the task, with a number if it has several columns
        self.title = title  # the task, with what sets this column apart
        self.test = test
        results = {row: [found.results[test] for found in own] for row, own in runs.items()}
        shared, kept = shared_items(list(results.values()))
        rows = [row for index, row in enumerate(runs) if index in kept]
        every = [result for row in rows for result in results[row]]
        self.metric = every[0]["metric"]
        self.split = every[0]["protocol"].get("split")
        # The number of items that the rows are judged on, if they cover others too.
        self.shared = None if shared is None else int(shared.sum())
        self.measure = self.metric
        if self.shared:
            self.measure += f" on {self.shared:,} shared items"
        self.evidence = _evidence({row: results[row] for row in rows}, shared)  # in that order

        def rank(index: int) -> tuple:
            """Put a search's losers last, and a run before the file that it was exported to."""
            row = rows[index]
            return row.search in (None, "winner"), self.evidence.means[index], row.has_seeds

        best = max(range(len(rows)), key=rank)
        bounds = self.evidence.behind_at_most().tolist()
        self.standings = {}
        for index, row in enumerate(rows):
            mark, verdict = ("tied", "unsure") if self.evidence.contenders[index] else ("", "worse")
            if index == best and not row.is_short_trial:
                mark = verdict = "best"
            elif bounds[index] <= margin:
                verdict = "close"
            self.standings[row] = Standing(
                mean=self.evidence.estimate(np.eye(1, len(rows), index)[0]),
                own_score=fmean(result["score"] for result in results[row]),
                runs=runs[row],
                coverage=fmean(r["covered"] / r["total"] for r in results[row]),
                composed=fmean(r.get("composed", 0) / r["total"] for r in results[row]),
                mark=mark,
                behind_at_most=bounds[index],
                verdict=verdict,
            )
        order = {
            row: (own.verdict != "best", -own.mean.value) for row, own in self.standings.items()
        }
        self.ranked = sorted(rows, key=order.__getitem__)

        self.notes = list(self._notes(every))
        for row, own in results.items():
            if row not in self.standings:
                self.notes.append(
                    f"{row.name} scores {fmean(result['score'] for result in own):.3f}, on too few "
                    f"items ({own[0]['covered']}) to be compared."
                )

    def contrast(self, weights: dict[Row, float]) -> Estimate:
        """Estimate a weighted sum of the rows' scores."""
        return self.evidence.estimate(np.array([weights.get(row, 0.0) for row in self.standings]))

    def _notes(self, results: list[Result]) -> Iterator[str]:
        yield from dict.fromkeys(note for result in results for note in result["notes"])
        first = results[0]
        total = f"{first['total']:,}"
        if self.shared:
            yield f"The rows are judged on the {self.shared:,} of {total} items that all cover."
        composed = {result.get("composed", 0) for result in results}
        if len(composed) > 1:
            yield (
                "The rows differ in how many items needed vectors composed from subwords: "
                f"from {min(composed):,} to {max(composed):,} of {total}."
            )
        if not can_resample([result["items"] for result in results]):
            yield "The task keeps no items to resample, so the intervals leave out their noise."
        if self.name != self.test.task:
            protocol = ", ".join(f"{k}={x}" for k, x in first["protocol"].items() if k != "seed")
            data = f"data {self.test.dataset[:6]} ({total} items)"
            if first["shared_digest"]:
                data += ", on a shared vocabulary"
            yield f"{self.name} in results.csv; {data}; {protocol}."


def make_columns(rows: list[Row], margin: float) -> list[Column]:
    """Return a column for each test on which some row has a score."""
    titles = titled_tests(found for row in rows for found in row.runs)
    scored: dict[Test, dict[Row, list[FoundRun]]] = {}
    for row in rows:
        for found in row.runs:
            for test, result in found.results.items():
                if result["score"] is not None:
                    scored.setdefault(test, {}).setdefault(row, []).append(found)
    columns = []
    for test in sorted(scored):
        variants = sorted(other for other in scored if other.task == test.task)
        name = f"{test.task} #{variants.index(test) + 1}" if len(variants) > 1 else test.task
        columns.append(Column(name, titles[test], test, scored[test], margin))
    return columns


def _evidence(results: dict[Row, list[Result]], shared: np.ndarray | None) -> Evidence:
    """Resample the rows' results, on only the `shared` items if those are given."""
    every = [result for own in results.values() for result in own]
    if shared is not None:
        every = [restricted(result, shared) for result in every]
    scores = np.array([result["score"] for result in every])
    items = [result["items"] for result in every]
    resampled = np.zeros((len(items), RESAMPLES))
    if can_resample(items):
        resampled = resampled_scores(items)
    resampled = np.where(np.isnan(resampled), scores[:, None], resampled)
    ends = np.cumsum(list(map(len, results.values())))[:-1]
    has_seeds = [row.has_seeds for row in results]
    return Evidence(np.split(scores, ends), np.split(resampled, ends), has_seeds)
