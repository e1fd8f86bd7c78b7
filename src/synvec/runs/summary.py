"""Print what a finished job shows: scores, a few neighbours, and where things are."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from synvec.runs.directory import Run
from synvec.runs.printing import printable
from synvec.tasks.result import scalars

if TYPE_CHECKING:
    from synvec.vectors.word_vectors import WordVectors

# Fixed, so that runs can be set side by side; any corpus adds words of its own.
_FAMILIAR = ("three", "france", "war", "he", "better", "city", "drove", "happier", "king", "in")


def flat_metrics(run: Run) -> dict[str, float]:
    """Return every figure of a run under its stable name, such as `ws353/score` or `val/loss`."""
    metrics = dict(run.state.metrics)
    for task, result in run.results.items():
        metrics |= scalars(task, result)
    return metrics


def sample_neighbors(vectors: "WordVectors", n_words: int) -> dict[str, list[str]]:
    """Return the neighbours of some familiar words, and of words across the frequencies."""
    ranks = np.geomspace(min(20, len(vectors)), min(2000, len(vectors)), n_words).astype(int) - 1
    words = [word for word in _FAMILIAR if word in vectors] + [vectors.words[r] for r in ranks]
    chosen = list(dict.fromkeys(words))[:n_words]
    return {word: [near for near, _ in vectors.neighbors(word, 5)] for word in chosen}


def print_summary(run: Run, vectors: "WordVectors", tasks: Iterable[str]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    results = {task: result for task, result in run.results.items() if task in tasks}
    if results:
        columns = ["task", "metric", "score", "95% interval", "covered"]
        rows = [(task, *_score_cells(result)) for task, result in results.items()]
        if any(map(baseline_of, results.values())):
            columns.append("baseline")
            rows = [(*row, baseline_of(results[row[0]])) for row in rows]
        console.print(_table(columns, rows))
    for task, result in results.items():
        for note in result["notes"]:
            console.print(printable(f"{task}: {note}"), soft_wrap=True)
    if any(result["categories"] for result in results.values()):
        folder = printable(str(run.path / "results"))
        console.print(f"Scores by relation, tag or class: {folder}", soft_wrap=True)
    neighbors = [(word, ", ".join(near)) for word, near in sample_neighbors(vectors, 5).items()]
    console.print(_table(["word", "nearest neighbours"], neighbors))
    if stop := run.state.cut_short:
        console.print(f"Training was cut short at step {stop['step']:,} of {stop['of']:,}.")
    size = f"{len(vectors):,} words x {vectors.dim}"
    console.print(printable(f"Vectors ({size}): {run.path / 'vectors'}"), soft_wrap=True)


def baseline_of(result: dict[str, Any]) -> str:
    """Return a result's lexical baseline, such as `BM25 0.412`, or nothing if it has none."""
    score = result["metrics"].get("baseline")
    method = result["protocol"].get("baseline", "baseline")
    return "" if score is None else f"{method} {score:.3f}"


def _score_cells(result: dict[str, Any]) -> tuple[str, ...]:
    score = "none" if result["score"] is None else f"{result['score']:.3f}"
    interval = "{:.3f} to {:.3f}".format(*result["interval"]) if result["interval"] else ""
    covered = f"{result['covered']:,} of {result['total']:,}"
    composed = f" ({result['composed']:,} composed)" if result.get("composed") else ""
    return result["metric"], score, interval, covered + composed


def _table(columns: list[str], rows: Iterable[tuple[str, ...]]) -> Table:
    table = Table(*(Column(name, overflow="fold") for name in columns))
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table
