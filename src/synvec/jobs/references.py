"""Resolving the keys that name a run or a vector file, once, before any part is built."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, open_dict

from synvec.config.building import flattened, settings, target_of
from synvec.config.composing import Invocation, as_config, invoke, output_dir, search_path
from synvec.config.quoting import key_of
from synvec.jobs.recorder import takes_reference
from synvec.runs.best import BEST, resolve_run
from synvec.runs.directory import Run
from synvec.runs.finding import FoundRun, stored_records
from synvec.runs.state import State
from synvec.sources.base import VectorSource
from synvec.vectors.reference import Reference

log = logging.getLogger(__name__)
Train = Callable[[DictConfig, Invocation], Run]
_BESIDE_TRAINING = ("task", "logger", "output_dir", "data_dir", "threads", "checkpoint_seconds")
# What an earlier stage takes over from the job that it serves.
_INHERITED = ("corpus", "parser", "seed", *_BESIDE_TRAINING[1:])


def reference_to(text: str, config: DictConfig) -> Reference:
    return Reference(resolve_run(text, output_dir(config)).absolute(), text)


def teachers_of(references: Iterable[Reference]) -> dict[str, Any]:
    """The pretrained encoders that went into any of these runs."""
    teachers = (state.teachers for state in _states(references))
    return {name: about for own in teachers for name, about in own.items()}


def seconds_of(references: Iterable[Reference]) -> float:
    """That these runs took to train."""
    return sum(state.training_seconds or 0 for state in _states(references))


def _states(references: Iterable[Reference]) -> list[State]:
    paths = (each.path.parent if each.path.name == "vectors" else each.path for each in references)
    return [Run(path).state for path in paths if (path / "run.json").is_file()]


def task_references(config: DictConfig) -> dict[str, Reference]:
    nodes = {f"task.{name}": node for name, node in config.get("task", {}).items()}
    asked = (item for key, node in nodes.items() for item in _asked_for(key, node))
    return {key: reference_to(str(text), config) for key, text in asked}


def start_references(
    config: DictConfig, invocation: Invocation, train: Train
) -> dict[str, Reference]:
    """What the model starts from. A list of overrides is a job, which `train` runs first."""
    if is_source := issubclass(kind := target_of(config.model), VectorSource):
        kind.check_settings(settings(config.model))
    asked = dict(_asked_for("model", config.model))
    if config.model.init_from is not None and "init_from" not in settings(config.model):
        if is_source:
            log.warning("model.init_from is ignored, since this model takes no gradient steps.")
        else:
            asked["model.init_from"] = settings(config.model.init_from)
    references = {}
    for key, value in asked.items():
        if isinstance(value, list):
            stage = train(*_stage(config, invocation, value))
            references[key] = Reference(stage.path.absolute(), value, stage.read()[0].identity)
        elif str(value).startswith(BEST):
            references[key] = Reference(_best_start(key, value, config, invocation), value)
        else:
            references[key] = reference_to(str(value), config)
    return references


def _asked_for(key: str, node: Any) -> Iterator[tuple[str, Any]]:
    for name, value in settings(node).items():
        is_best = isinstance(value, str) and value.startswith(BEST)
        if is_best or (value is not None and takes_reference(target_of(node), name)):
            yield from flattened({name: value}, f"{key}.").items()


def _best_start(key: str, text: str, config: DictConfig, invocation: Invocation) -> Path:
    """A repeated command keeps its start, and no job of a sweep starts from another's result."""
    command, corpus = _training_overrides(invocation.overrides, key), config.corpus.get("path")
    corpus = corpus and str(Path(str(corpus)).expanduser().absolute())
    followers = []
    for run, record in stored_records(output_dir(config) / "runs"):
        is_same_corpus = record.settings.get("corpus.path") == corpus
        if record.starts.get(key) == text and is_same_corpus:
            followers.append(run.path.name)
            start = Path(record.settings[key])
            if _training_overrides(record.overrides, key) == command and start.exists():
                log.info(f"{text} stays {start}, as when this command first ran.")
                return start

    def is_eligible(found: FoundRun) -> bool:
        return found.run.path.name not in followers

    return resolve_run(text, output_dir(config), is_eligible).absolute()


def _training_overrides(overrides: list[str], without: str) -> set[str]:
    kept = (o for o in overrides if key_of(o).partition(".")[0] not in _BESIDE_TRAINING)
    return {override for override in kept if key_of(override) != without}


def _stage(
    config: DictConfig, invocation: Invocation, overrides: list[str]
) -> tuple[DictConfig, Invocation]:
    """A job on the same corpus, with the same seed and, unless it names one, the same width."""
    first, asked = invoke("train", ["task=[]", *search_path(invocation.folders), *overrides])
    inherited = as_config({key: settings(config[key]) for key in _INHERITED})
    if "model.dim" not in map(key_of, overrides):
        first.model.dim = config.model.dim
    with open_dict(first):
        for key in _INHERITED:
            first[key] = inherited._get_node(key)
        for key in ("accelerator", "devices", "num_nodes", "enable_progress_bar"):
            first.trainer[key] = config.trainer[key]
    choices = asked.choices | {k: x for k, x in invocation.choices.items() if k in _INHERITED}
    return first, replace(
        asked, choices=choices, is_one_of_many=invocation.is_one_of_many, is_stage=True
    )
