"""Finding the runs in some folders: each once, with every result that its vectors have."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from synvec.disk.store import digest
from synvec.errors import SynvecError
from synvec.runs.directory import Run
from synvec.runs.printing import shown
from synvec.runs.typed import Flat, absent_settings, corpus_settings, read_config, typed_settings

log = logging.getLogger(__name__)
Result = dict[str, Any]


class Test(NamedTuple):
    """One data set under one protocol. Only results of the same test can be compared."""

    task: str
    dataset: str
    protocol: str
    shared: str


@dataclass(eq=False)
class FoundRun:
    run: Run
    record: dict[str, Any]
    config: Flat
    settings: Flat  # under the keys that the user types
    results: dict[Test, Result]
    setting_key: str  # shared by the runs that differ only by seed, whatever their files are called

    @property
    def seconds(self) -> float | None:
        """Of training; None for vectors from elsewhere."""
        fitting = self.record.get("timings", {}).get("train")
        return self.record.get("metrics", {}).get("train/seconds", fitting)

    @property
    def status(self) -> str:
        stop = self.record.get("cut_short")
        if stop and self.record["status"] == "finished":
            return f"cut short at step {stop['step']:,} of {stop['of']:,}"
        return self.record["status"]


def run_folders(paths: Iterable[Path]) -> list[Path]:
    folders: dict[Path, Path] = {}
    for path in paths:
        files = [f for p in ("run.json", "*/run.json", "runs/*/run.json") for f in path.glob(p)]
        if not files:
            raise SynvecError(f"There is no run in {path}. Train first, or set runs=[FOLDER,...].")
        for file in sorted(files):
            folders.setdefault(file.parent.resolve(), file.parent)
    return list(folders.values())


def find_runs(paths: Iterable[Path], with_items: bool = False) -> list[FoundRun]:
    """A damaged file costs a warning and what it held, and no more."""
    opened = (_open(Run(folder), with_items) for folder in run_folders(paths))
    runs = _with_evaluations_joined(_each_once(filter(None, opened)))
    _complete_settings(runs)
    return runs


def varying(settings: Iterable[Flat]) -> list[str]:
    """The keys that have more than one value."""
    values = defaultdict(set)
    for own in settings:
        for key, value in own.items():
            values[key].add(shown(value))
    return [key for key, seen in values.items() if len(seen) > 1]


def titled_tests(runs: Iterable[FoundRun]) -> dict[Test, str]:
    """Each test, named by its task and what sets it apart. A task's most used test is its first."""
    results = [item for found in runs for item in found.results.items()]
    uses, by_task = Counter(test for test, _ in results), defaultdict[str, dict[Test, Flat]](dict)
    for test, result in results:
        protocol = {key: value for key, value in result["protocol"].items() if key != "seed"}
        shared = {"shared_with": test.shared[:6] if result["shared_digest"] else None}
        by_task[test.task][test] = protocol | shared
    titles = {}
    for _, tests in sorted(by_task.items()):
        for test in sorted(tests, key=lambda t: (-uses[t], tests[t].get("split") != "dev", t)):
            titles[test] = _title(test, tests)
    return titles


def _title(test: Test, tests: dict[Test, Flat]) -> str:
    own, keys = tests[test], varying(tests.values())
    parts = [f"{key}={shown(own[key])}" for key in keys if own.get(key) is not None]
    parts = [part.removeprefix("split=") for part in parts]
    parts = parts or ["dev"] * (own.get("split") == "dev")
    if list(tests.values()).count(own) > 1:
        parts.append(f"data {digest(test[1:])[:6]}")
    return f"{test.task} ({', '.join(parts)})" if parts else test.task


def _open(run: Run, with_items: bool) -> FoundRun | None:
    try:
        record = run.record
        if "settings" not in record:
            raise SynvecError(f"{run.path} stopped before it recorded its settings.")
        config, labels = read_config(run), record["labels"]
        settings = typed_settings(record, config)
        key = digest([labels.get("model"), record["settings"], record["processes"]])
    except SynvecError as error:
        log.warning(f"{error} The run is left out.")
        return None
    results: dict[Test, Result] = {}
    for task, result in run.all_results(with_items):
        digests = (str(result[f"{part}_digest"]) for part in ("dataset", "protocol", "shared"))
        results.setdefault(Test(task, *digests), result)
    return FoundRun(run, record, config, settings, results, key)


def _each_once(runs: Iterable[FoundRun]) -> list[FoundRun]:
    """A copy of a run, or the same run under another name, is no further seed."""
    kept: dict[tuple[str, Any], FoundRun] = {}
    for found in sorted(runs, key=lambda found: found.record["status"] != "finished"):
        first = kept.setdefault((found.setting_key, found.record["seed"]), found)
        first.results = found.results | first.results
    return list(kept.values())


def _with_evaluations_joined(runs: list[FoundRun]) -> list[FoundRun]:
    """An evaluation of vectors that were trained here only adds results to their run."""
    evaluations = [found for found in runs if "vectors" in found.record["labels"]]
    trained = {_glimpse(r.run): r for r in runs if r not in evaluations} if evaluations else {}
    joined = set()
    for evaluation in evaluations:
        if (glimpse := _glimpse(evaluation.run)) and (source := trained.get(glimpse)):
            source.results = evaluation.results | source.results
            joined.add(evaluation)
    return [found for found in runs if found not in joined]


def _glimpse(run: Run) -> tuple[Any, ...] | None:
    """Enough of a run's matrix to know it again, without reading it all."""
    try:
        matrix = np.load(run.path / "vectors" / "matrix.npy", mmap_mode="r")
    except (OSError, ValueError, EOFError):
        return None
    return matrix.shape, matrix[:: len(matrix) // 64 + 1].tobytes()


def _complete_settings(runs: list[FoundRun]) -> None:
    """One corpus is described in one way, by its latest run, even if its file was renamed."""
    by_age = sorted(runs, key=lambda found: found.record.get("started", ""))
    latest = {found.record["settings"].get("corpus.digest"): found for found in by_age}
    for found in runs:
        source = latest[found.record["settings"].get("corpus.digest")]
        found.settings |= corpus_settings(source.record, source.config)
    keys = {key for found in runs for key in found.settings}
    added = [key for key in sorted(keys) if key.startswith(("trainer.", "callbacks."))]
    for found in runs:
        if "optimizer" in found.settings:
            found.settings |= {key: None for key in added if key not in found.settings}
        found.settings |= absent_settings(keys - found.settings.keys(), found.config)
