"""Resolve the keys that name a run or a vector file, once, before any part is built."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, open_dict

from synvec.config.building import flattened, settings, target_of
from synvec.config.composing import Invocation, invoke, output_dir, search_path
from synvec.config.quoting import escaped, key_of
from synvec.disk.files import as_path
from synvec.jobs.recorder import takes_reference
from synvec.runs.best import BEST, reference_to, resolve_run
from synvec.runs.directory import Run
from synvec.runs.finding import stored_records
from synvec.sources.base import VectorSource
from synvec.vectors.reference import Reference

log = logging.getLogger(__name__)
Train = Callable[[DictConfig, Invocation], Run]
# These keys say where and how a job works, and not which vectors it makes.
_CIRCUMSTANCES = ("logger", "output_dir", "data_dir", "threads", "checkpoint_seconds")
# A prerequisite run takes these keys from the job that builds on it.
_INHERITED = ("corpus", "parser", "seed", "encoding", "lenient", *_CIRCUMSTANCES)


def takes_gradient_steps(config: DictConfig) -> bool:
    """Say whether `model` names a LightningModule to fit, and not a whole source of vectors."""
    return not issubclass(target_of(config.model), VectorSource)


def task_references(config: DictConfig) -> dict[str, Reference]:
    return {
        key: reference_to(str(text), config)
        for name, node in config.get("task", {}).items()
        for key, text in _typed_references(f"task.{name}", node)
    }


def model_references(
    config: DictConfig, invocation: Invocation, train: Train
) -> dict[str, Reference]:
    """Resolve what the model builds on. A list of overrides is a prerequisite run, to `train`."""
    typed = dict(_typed_references("model", config.model))
    has_initial_vectors = config.model.init_from is not None
    if not takes_gradient_steps(config):
        target_of(config.model).check_settings(settings(config.model))
        if has_initial_vectors and "init_from" not in settings(config.model):
            log.warning("model.init_from is ignored, since this model takes no gradient steps.")
    elif has_initial_vectors:
        typed["model.init_from"] = settings(config.model.init_from)
    references = {}
    for key, value in typed.items():
        if isinstance(value, list):
            run = train(*_prerequisite(config, invocation, value))
            references[key] = Reference(run.path.absolute(), value, run.read()[0].identity)
        elif str(value).startswith(BEST):
            references[key] = Reference(_resolve_best_once(key, value, config, invocation), value)
        else:
            references[key] = reference_to(str(value), config)
    return references


def _typed_references(key: str, node: Any) -> Iterator[tuple[str, Any]]:
    """Yield each key of the node that names vectors, with its value as it was typed."""
    for name, value in settings(node).items():
        is_best = isinstance(value, str) and value.startswith(BEST)
        if is_best or (value is not None and takes_reference(target_of(node), name)):
            yield from flattened({name: value}, f"{key}.").items()


def _resolve_best_once(key: str, text: str, config: DictConfig, invocation: Invocation) -> Path:
    """Resolve `best:TASK` to the run that it meant when this command first ran.

    Runs that were themselves made from `best:TASK` are passed over, so that no job of a sweep
    builds on another job's result.
    """
    command = _training_overrides(invocation.overrides, without=key)
    corpus = config.corpus.get("path")
    if corpus is not None:
        corpus = str(as_path(corpus).absolute())
    descendants = []
    for run, record in stored_records(output_dir(config) / "runs"):
        if record.starts.get(key) != text or record.settings.get("corpus.path") != corpus:
            continue
        descendants.append(run.path.name)
        first_meant = Path(record.settings[key])
        if _training_overrides(record.overrides, without=key) == command and first_meant.exists():
            log.info(f"{text} stays {first_meant}, as when this command first ran.")
            return first_meant
    best = resolve_run(
        text, output_dir(config), is_eligible=lambda found: found.run.path.name not in descendants
    )
    return best.absolute()


def _training_overrides(overrides: list[str], without: str) -> set[str]:
    """Return the overrides that shape the vectors, less the one for the key `without`."""
    return {
        override
        for override in overrides
        if key_of(override) != without
        and key_of(override).partition(".")[0] not in ("task", *_CIRCUMSTANCES)
    }


def _prerequisite(
    config: DictConfig, invocation: Invocation, overrides: list[str]
) -> tuple[DictConfig, Invocation]:
    """Compose a job on the same corpus and seed, and as wide unless it names its own width."""
    own, own_invocation = invoke("train", ["task=[]", *search_path(invocation.folders), *overrides])
    if "model.dim" not in map(key_of, overrides):
        own.model.dim = config.model.dim
    with open_dict(own):
        for key in _INHERITED:
            own[key] = escaped(settings(config[key]))
        for key in ("accelerator", "devices", "num_nodes", "enable_progress_bar"):
            own.trainer[key] = config.trainer[key]
    choices = {group: x for group, x in invocation.choices.items() if group in _INHERITED}
    return own, replace(
        own_invocation,
        choices=own_invocation.choices | choices,
        is_one_of_many=invocation.is_one_of_many,
        is_prerequisite=True,
    )
