"""A column: the rows' scores on one data set under one protocol, and which of them lead."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from synvec.report.estimates import Estimate, Evidence
from synvec.report.rows import Row
from synvec.runs.finding import FoundRun, Result, Test, skips_items, titled_tests
from synvec.runs.summary import baseline_of
from synvec.tasks.bootstrap import RESAMPLES, can_resample, resampled_scores

_VERDICTS = {"close": "nearly as good", "unsure": "may be as good", "": "no verdict"}


@dataclass
class Standing:
    """One row in one column."""

    mean: Estimate
    runs: list[FoundRun]  # those with a score; the first stands for them
    coverage: float
    composed: float  # the share of the items that needed vectors composed from subwords
    peers: list[Row]  # the rows scored on the same items: all of them, unless `unknown=skip`
    # The verdict is "best", known to be "close", known to be "worse", or "unsure". It and the two
    # fields after it are empty for a row that was scored on other items than each of the others.
    verdict: str = ""
    mark: str = ""  # "best", "tied" if it cannot be told from the best, or ""
    behind_at_most: float | None = None

    @property
    def verdict_text(self) -> str:
        return _VERDICTS.get(self.verdict, self.verdict)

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
        every = [result for own in results.values() for result in own]
        self.metric = every[0]["metric"]
        self.split = every[0]["protocol"].get("split")
        # The lexical baseline depends on no vectors, and on the seed only through the folds.
        self.baseline = every[0]["metrics"].get("baseline")
        self.baseline_text = baseline_of(every[0])
        self.evidence = _evidence(results)  # in the order of `standings`

        by_items: dict[frozenset, list[Row]] = defaultdict(list)
        self.standings = {}
        for index, (row, own) in enumerate(results.items()):
            peers = by_items[frozenset(map(_scored_items, own))]
            peers.append(row)
            self.standings[row] = Standing(
                mean=self.evidence.estimate(np.eye(1, len(runs), index)[0]),
                runs=runs[row],
                coverage=fmean(r["covered"] / r["total"] for r in own),
                composed=fmean(r.get("composed", 0) / r["total"] for r in own),
                peers=peers,
            )
        self.groups = list(by_items.values())  # of rows that were scored on the same items
        self.items_differ = len(self.groups) > 1
        for peers in self.groups:
            if not self.items_differ:
                self._judge(peers, self.evidence, margin)
            elif len(peers) > 1:
                self._judge(peers, _evidence({row: results[row] for row in peers}), margin)
        self.ranked = sorted(runs, key=self._place)
        self.notes = list(self._notes(every))

    def contrast(self, weights: dict[Row, float], choices: int = 1) -> Estimate:
        """Estimate a weighted sum of the rows' scores, which was picked from so many `choices`."""
        return self.evidence.estimate(self._in_order(weights), choices)

    def item_variance(self, weights: dict[Row, float]) -> float:
        """Return the part of a weighted sum's variance that is due to the sample of items."""
        return self.evidence.item_variance(self._in_order(weights))

    def leader(self, rows: list[Row]) -> Row:
        """Return the best of some rows. A search's losers come last, and a file after its run."""
        return min(rows, key=lambda row: (row.has_lost, self._place(row), not row.has_seeds))

    def _in_order(self, weights: dict[Row, float]) -> np.ndarray:
        return np.array([weights.get(row, 0.0) for row in self.standings])

    def _place(self, row: Row) -> tuple:
        """Sort the best first. Where the rows' items differ, those with more items come first."""
        own = self.standings[row]
        return -own.coverage if self.items_differ else 0, own.verdict != "best", -own.mean.value

    def _judge(self, rows: list[Row], evidence: Evidence, margin: float) -> None:
        """Give their verdicts to rows that were scored on the same items."""
        best = self.leader(rows)
        bounds = evidence.behind_at_most().tolist()
        for row, may_be_best, bound in zip(rows, evidence.contenders, bounds, strict=True):
            own = self.standings[row]
            own.behind_at_most = bound
            own.mark, own.verdict = ("tied", "unsure") if may_be_best else ("", "worse")
            if row is best and not row.is_short_trial:
                own.mark = own.verdict = "best"
            elif bound <= margin:
                own.verdict = "close"

    def _notes(self, results: list[Result]) -> Iterator[str]:
        yield from dict.fromkeys(note for result in results for note in result["notes"])
        first = results[0]
        total = f"{first['total']:,}"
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


def _scored_items(result: Result) -> bytes | int | None:
    """Return a value that is equal for the results that were scored on the same items."""
    items = result["items"]
    if not skips_items(result):
        return None
    if not can_resample([items]):
        return result["covered"]
    is_skipped = np.isnan(items["predicted"]) if "predicted" in items else items["trials"] == 0
    return is_skipped.tobytes()


def _evidence(results: dict[Row, list[Result]]) -> Evidence:
    every = [result for own in results.values() for result in own]
    scores = np.array([result["score"] for result in every])
    items = [result["items"] for result in every]
    resampled = np.zeros((len(items), RESAMPLES))
    if can_resample(items):
        resampled = resampled_scores(items)
    resampled = np.where(np.isnan(resampled), scores[:, None], resampled)
    ends = np.cumsum(list(map(len, results.values())))[:-1]
    has_seeds = [row.has_seeds for row in results]
    return Evidence(np.split(scores, ends), np.split(resampled, ends), has_seeds)
