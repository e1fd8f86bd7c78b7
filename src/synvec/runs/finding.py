"""Find the runs in some folders, each once, with every result that its vectors have."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from synvec import migration
from synvec.disk.files import as_path
from synvec.disk.store import digest
from synvec.errors import SynvecError
from synvec.runs.directory import Run
from synvec.runs.printing import shown
from synvec.runs.record import Flat, Record
from synvec.runs.state import State
from synvec.tasks.bootstrap import as_arrays

log = logging.getLogger(__name__)
_MOST_RUNS = 50_000
Result = dict[str, Any]  # a result's file, its `run`, and as `scoring` how it was last asked for


class Test(NamedTuple):
    """One data set under one protocol. Only results of the same test can be compared."""

    task: str
    dataset: str
    protocol: str
    shared: str


@dataclass(eq=False)
class FoundRun:
    """A run as listings and reports see it, with the results of its evaluations too."""

    run: Run
    record: Record
    state: State
    results: dict[Test, Result]
    is_edited: bool = False  # whether a later run had another version of one of its user's classes

    def load_items(self) -> None:
        """Read the items of all results. A result whose items are damaged is left out."""
        homes = {result["run"] for result in self.results.values()}
        again = {run: _results(run, with_items=True) for run in homes}
        self.results = {
            test: result | {"items": as_arrays(again[result["run"]][test]["items"])}
            for test, result in self.results.items()
            if test in again[result["run"]]
        }

    @property
    def vectors_digest(self) -> str | None:
        """Return the vectors' digest, which earlier evaluations have only among their inputs."""
        if self.state.vectors_digest is None and self.record.command == "evaluate":
            return self.record.inputs["vectors"]
        return self.state.vectors_digest

    @property
    def search(self) -> str | None:
        return self.state.search_role

    @property
    def is_candidate(self) -> bool:
        """Say whether it may be named as the best. A search has judged its losing trials."""
        return self.run.has_vectors and self.search in (None, "winner")

    @property
    def size(self) -> dict[str, int | None]:
        return {key: self.state.data.get(key) for key in ("tokens", "words")}

    @property
    def status(self) -> str:
        stop = self.state.cut_short
        if stop and self.state.status == "finished":
            return f"cut short at step {stop['step']:,} of {stop['of']:,}"
        return self.state.status


def run_folders(paths: Iterable[str | Path]) -> list[Path]:
    """List the runs under each path, which is a run, a folder of runs or an `output_dir`."""
    folders: dict[Path, Path] = {}
    for path in map(as_path, paths):
        files = [f for p in ("run.json", "*/run.json", "runs/*/run.json") for f in path.glob(p)]
        if not files:
            raise SynvecError(f"There is no run in {path}. Train first, or set runs=[FOLDER,...].")
        for file in sorted(files):
            folders.setdefault(file.parent.resolve(), file.parent)
    return list(folders.values())


def stored_records(runs: Path) -> Iterator[tuple[Run, Record]]:
    """Yield each run in a folder whose record can be read."""
    for file in sorted(runs.glob("*/run.json")):
        with suppress(SynvecError):
            yield (run := Run(file.parent)), run.read()[0]


def find_runs(paths: Iterable[str | Path]) -> list[FoundRun]:
    """Open the runs in these folders. A damaged file is left out with a warning."""
    folders = run_folders(paths)
    if len(folders) > _MOST_RUNS:
        raise SynvecError(
            f"There are {len(folders):,} runs, and a command reads {_MOST_RUNS:,} at most. "
            "Move some of them to another folder, or name fewer in runs=[FOLDER,...]."
        )
    runs = _each_once([found for folder in folders for found in _open(Run(folder))])
    _rename_corpora(runs)
    _mark_edits(runs)
    return runs


def by_setting(runs: list[FoundRun]) -> list[list[FoundRun]]:
    """Group the runs that differ only by seed. A seed counts once, even if it was trained twice."""
    groups: dict[tuple, dict] = defaultdict(dict)
    for found in sorted(runs, key=lambda f: (f.record.seed or 0, -len(f.results))):
        record = found.record
        groups[record.identity, record.processes].setdefault(record.seed, found)
    return [list(by_seed.values()) for by_seed in groups.values()]


def skips_items(result: Result) -> bool:
    """Tell whether a score leaves out the items that the vectors do not cover."""
    return result["protocol"].get("unknown") == "skip"


def comparable_settings(runs: list[FoundRun]) -> dict[FoundRun, Flat]:
    """Return each run's columns. A key that only some runs added with `+` is null elsewhere."""
    own = {found: found.record.columns for found in runs}
    keys = {key for columns in own.values() for key in columns}
    unset = dict.fromkeys(key for key in sorted(keys) if key.startswith(("trainer.", "callbacks.")))
    for columns in own.values():
        if "optimizer" in columns:
            columns |= {key: None for key in unset if key not in columns}
    return own


def varying(settings: Iterable[Flat]) -> list[str]:
    """Return the keys that have more than one value."""
    values = defaultdict(set)
    for own in settings:
        for key, value in own.items():
            values[key].add(shown(value))
    return [key for key, seen in values.items() if len(seen) > 1]


def titled_tests(runs: Iterable[FoundRun]) -> dict[Test, str]:
    """Name each test by its task and what sets it apart.

    A task's first test is on the dev split if that lets runs be compared. Next come the protocol
    that most runs have, and the data that was last scored.
    """
    runs_by_protocol: dict[str, set[FoundRun]] = defaultdict(set)
    last_scored: dict[Test, str] = {}
    by_task: dict[str, dict[Test, Flat]] = defaultdict(dict)
    for found in runs:
        for test, result in found.results.items():
            protocol = {key: value for key, value in result["protocol"].items() if key != "seed"}
            shared = {"shared_with": test.shared[:6] if result["shared_digest"] else None}
            by_task[test.task][test] = protocol | shared
            runs_by_protocol[shown([test.task, protocol | shared])].add(found)
            last_scored[test] = max(last_scored.get(test, ""), result["scoring"]["time"])
    titles: dict[Test, str] = {}
    for task, tests in sorted(by_task.items()):
        priorities = {}
        for test, own in tests.items():
            uses = len(runs_by_protocol[shown([task, own])])
            is_dev = own.get("split") == "dev"
            priorities[test] = is_dev and uses > 1, uses, is_dev, last_scored[test], test
        for place, test in enumerate(sorted(tests, key=priorities.__getitem__, reverse=True)):
            title = _title(test, tests)
            titles[test] = f"{task} (plain)" if place and title == task else title
    return titles


def keyed_tests(titles: dict[Test, str]) -> dict[str, Test]:
    """Return each test under its title, and each task's first test under the task's name too."""
    firsts = {test.task: test for test in reversed(titles)}
    return {title: test for test, title in titles.items()} | firsts


def _title(test: Test, tests: dict[Test, Flat]) -> str:
    own = tests[test]
    keys = varying(tests.values())
    parts = [f"{key}={shown(own[key])}" for key in keys if own.get(key) is not None]
    parts = [part.removeprefix("split=") for part in parts]
    if not parts and own.get("split") == "dev":
        parts = ["dev"]
    if list(tests.values()).count(own) > 1:
        parts.append(f"data {digest(test[1:])[:6]}")
    return f"{test.task} ({', '.join(parts)})" if parts else test.task


def _open(run: Run) -> Iterator[FoundRun]:
    """Yield a run without its results' items, or nothing if it cannot be read."""
    try:
        record, state = run.read()
    except SynvecError as error:
        log.warning(f"{error} The run is left out.")
        return
    results = _results(run, with_items=False)
    for test, result in results.items():
        result["scoring"] = state.scorings.get(f"{test.task}-{result.get('key')}", {"time": ""})
    yield FoundRun(run, record, state, results)


def _results(run: Run, with_items: bool) -> dict[Test, Result]:
    results: dict[Test, Result] = {}
    for task, result in run.all_results(with_items):
        digests = (str(result[f"{part}_digest"]) for part in ("dataset", "protocol", "shared"))
        results.setdefault(Test(task, *digests), result | {"run": run})
    return results


def _each_once(runs: list[FoundRun]) -> list[FoundRun]:
    """Drop copies of a run, and join an evaluation or a combination to the run with its vectors.

    Runs on a corpus all stay, even if two settings happen to give the same vectors.
    """
    evaluated = {found.record.model for found in runs if found.record.command == "evaluate"}
    by_id: dict[str, FoundRun] = {}
    by_vectors: dict[str | None, FoundRun] = {}
    for found in sorted(runs, key=_precedence):
        state = found.state
        if state.vectors_digest is None and state.name in evaluated:
            state.vectors_digest = migration.vectors_digest(found.run.path)
        first = by_id.get(state.id)
        if first is None and not found.record.has_corpus and found.vectors_digest:
            first = by_vectors.get(found.vectors_digest)
        if first is None:
            by_id[state.id] = found
            if found.vectors_digest not in by_vectors or state.name in evaluated:
                by_vectors[found.vectors_digest] = found
        elif first.vectors_digest == found.vectors_digest:
            first.results = _merged(first.results, found.results)
    return list(by_id.values())


def _precedence(found: FoundRun) -> tuple[bool, ...]:
    """Sort first the runs on a corpus, then combinations, and within each the finished ones."""
    record = found.record
    return not record.has_corpus, record.command == "evaluate", found.state.status != "finished"


def _merged(own: dict[Test, Result], others: dict[Test, Result]) -> dict[Test, Result]:
    """Join two runs' results. Where both have a test, keep the first's with the later time."""
    for test in own.keys() & others.keys():
        time = max(results[test]["scoring"]["time"] for results in (own, others))
        own[test]["scoring"] = own[test]["scoring"] | {"time": time}
    return others | own


def _rename_corpora(runs: list[FoundRun]) -> None:
    """Give each corpus its latest name and path, in case its file was renamed."""
    trained = [found for found in runs if found.record.has_corpus]
    trained.sort(key=lambda found: found.state.last_job)
    latest = {found.record.inputs["corpus"]: found.record for found in trained}
    for found in trained:
        own = found.record
        source = latest[own.inputs["corpus"]]
        if "corpus.path" in own.settings and "corpus.path" in source.settings:
            settings = own.settings | {"corpus.path": source.settings["corpus.path"]}
            labels = own.labels | {"corpus": source.labels["corpus"]}
            found.record = replace(own, settings=settings, labels=labels)


def _mark_edits(runs: list[FoundRun]) -> None:
    """Mark the runs whose class has been edited since. No command can make them again."""
    latest: dict[tuple[str, ...], str] = {}
    for found in sorted(runs, key=lambda found: found.state.last_job, reverse=True):
        record = found.record
        for key, path in record.classes.items():
            code = record.code.get(key, "")
            if " " in code and latest.setdefault((path, *record.import_path), code) != code:
                found.record = replace(record, classes={})
                found.is_edited = True
