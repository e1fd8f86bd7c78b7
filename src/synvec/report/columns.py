"""A column: the rows' scores on one data set under one protocol, and which of them lead."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from synvec.bootstrap import RESAMPLES, resampled_scores
from synvec.report.estimates import Estimate, Sample, estimate, holm
from synvec.report.rows import Row

_IDENTITY = ("dataset_digest", "protocol_digest", "shared_digest")


@dataclass(frozen=True)
class Cell:
    sample: Sample
    mean: Estimate
    coverage: float
    mark: str  # "best", "tied" if it cannot be told from the best, or ""


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    metric: str
    cells: dict[Row, Cell]
    notes: list[str]

    def contrast(self, weights: dict[Row, float]) -> Estimate:
        peers = [cell.sample for cell in self.cells.values()]
        return estimate({self.cells[row].sample: w for row, w in weights.items()}, peers)


def make_columns(rows: list[Row]) -> list[Column]:
    found: dict[tuple[str, ...], dict[Row, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        for task, result in (item for results in row.results for item in results.items()):
            if result["score"] is not None:
                found[task, *(str(result[key]) for key in _IDENTITY)][row].append(result)
    variants, numbers = Counter(key[0] for key in found), Counter[str]()
    columns = []
    for task, *digests in sorted(found):
        numbers[task] += 1
        name = task if variants[task] == 1 else f"{task} #{numbers[task]}"
        columns.append(_column(name, found[task, *digests], is_variant=name != task))
    return columns


def _column(name: str, results: dict[Row, list[Any]], is_variant: bool) -> Column:
    samples = {row: _sample(own) for row, own in results.items()}
    peers, marks = list(samples.values()), _marks(samples)
    cells = {
        row: Cell(sample, estimate({sample: 1}, peers), _coverage(results[row]), marks[row])
        for row, sample in samples.items()
    }
    every = [result for own in results.values() for result in own]
    notes = list(dict.fromkeys(note for result in every for note in result["notes"]))
    if len({result["covered"] for result in every}) > 1:
        notes.append("Coverage differs between rows; shared_with scores them on the same words.")
    if not all(result["items"] for result in every):
        notes.append("The task keeps no items, so intervals and tests leave out their noise.")
    if is_variant:
        notes.append(_describe_variant(every[0]))
    return Column(name, every[0]["metric"], cells, notes)


def _sample(results: list[Any]) -> Sample:
    scores = np.array([result["score"] for result in results])
    items = [result["items"] for result in results if result["items"]]
    return Sample(scores, resampled_scores(items).mean(axis=0) if items else np.zeros(RESAMPLES))


def _coverage(results: list[Any]) -> float:
    return float(np.mean([result["covered"] / result["total"] for result in results]))


def _marks(samples: dict[Row, Sample]) -> dict[Row, str]:
    """The best was chosen by looking at all rows, so the correction is over all pairs of them."""
    pairs, peers = list(combinations(samples, 2)), list(samples.values())
    p_values = [estimate({samples[a]: 1, samples[b]: -1}, peers).p for a, b in pairs]
    apart = {
        frozenset(pair) for pair, differs in zip(pairs, holm(p_values), strict=True) if differs
    }
    best = max(samples, key=lambda row: samples[row].scores.mean())
    marks = {row: "" if frozenset((row, best)) in apart else "tied" for row in samples}
    return marks | {best: "best"}


def _describe_variant(result: dict[str, Any]) -> str:
    protocol = ", ".join(f"{k}={v}" for k, v in result["protocol"].items() if k != "seed")
    shared = ", on a shared vocabulary" if result["shared_digest"] else ""
    return f"Data {result['dataset_digest'][:6]} ({result['total']:,} items){shared}; {protocol}."
