"""Answering a repeated command from its stored run, with none of its parts built.

A finished job leaves a note under a digest of all that it read. The note only spares work: if
anything differs, the job takes the long way, and finds its run by its record.
"""

import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from omegaconf import DictConfig

from synvec.config.composing import Invocation, open_store, output_dir, resolved
from synvec.corpus.tokenize.version import RULES_VERSION, tokenizer_version
from synvec.disk.files import read_json, write_json
from synvec.disk.store import digest, stamp_files
from synvec.errors import SynvecError
from synvec.runs.directory import Run
from synvec.runs.summary import print_summary

if TYPE_CHECKING:
    from synvec.corpus.base import Corpus

log = logging.getLogger(__name__)
FORMAT_VERSION = 1
_PACKAGE = Path(__file__).parents[1]


class Repeat:
    def __init__(self, config: DictConfig, invocation: Invocation, corpus: "Corpus") -> None:
        self._config, self._invocation = config, invocation
        self._is_quiet_job = (
            not config.logger.get("artifact") and "WANDB_SWEEP_ID" not in os.environ
        )
        phrases = corpus.phrases and corpus.phrases.settings
        text = [list(map(str, files := corpus.files())), stamp_files(files), phrases]
        code = [_stamp(_PACKAGE.rglob("*.py")), tokenizer_version(RULES_VERSION, corpus.language)]
        key = digest([resolved(config), str(Path.cwd()), text, code])
        self._file = open_store(config).root / ".repeats" / f"{key}.json"
        self._data: dict[str, str] | None = None

    def stored_run(self) -> Run | None:
        if not (self._is_quiet_job and self._file.exists()):
            return None
        with suppress(SynvecError, KeyError):
            note = read_json(self._file, FORMAT_VERSION)
            run = Run(output_dir(self._config) / "runs" / note["run"])
            is_same_data = all(_data_stamp(Path(path)) == x for path, x in note["data"].items())
            if is_same_data and self._state(run) == note["state"]:
                return self._answered(run)
        return None

    def watch(self, data: Iterable[Path]) -> None:
        """Called once the tasks have read their data, if nothing else shapes the job's results."""
        self._data = {str(path): _data_stamp(path) for path in data}

    def remember(self, run: Run) -> None:
        if self._data is not None:
            note = {"run": run.path.name, "data": self._data, "state": self._state(run)}
            write_json(self._file, {"format_version": FORMAT_VERSION} | note)

    def _state(self, run: Run) -> str:
        record, state = run.read()
        return digest([record.to_json(), state["status"], run.has_vectors, self._scorings(run)])

    def _scorings(self, run: Run) -> list[str]:
        results = run.results
        return [f"{task}-{results[task]['key']}" for task in self._config.get("task", ())]

    def _answered(self, run: Run) -> Run:
        vectors, now = run.vectors, datetime.now(UTC).isoformat()
        with run.lock(wait=self._invocation.is_one_of_many):
            asked = {
                key: run.record["scorings"][key] | {"time": now} for key in self._scorings(run)
            }
            run.update(last_job=now, scorings=asked)
        log.info(f"{run.path.name} is already trained.")
        if not self._invocation.is_one_of_many:
            print_summary(run, vectors, list(self._config.get("task", ())))
        return run


def _data_stamp(path: Path) -> str:
    return _stamp(path.rglob("*") if path.is_dir() else [path])


def _stamp(paths: Iterable[Path]) -> str:
    files = sorted(paths)
    return digest([list(map(str, files)), stamp_files(files)])
