"""From a job's config to its parts. Nothing below this module reads the config of a job."""

import logging
import os
import shutil
import sysconfig
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, open_dict
from pytorch_lightning import Callback
from pytorch_lightning.loggers import Logger

from synvec.config.composing import (
    as_texts,
    build,
    compose,
    keywords_of,
    open_store,
    output_dir,
    settings,
    thread_count,
)
from synvec.disk.store import digest
from synvec.errors import SynvecError, check_flag, check_integer, check_number
from synvec.jobs.scoring import Scoring
from synvec.models.base import EmbeddingModel
from synvec.models.continuing import Start
from synvec.runs.directory import Run
from synvec.runs.history import History
from synvec.runs.identity import describe, flatten
from synvec.runs.listing import resolve_run
from synvec.training.callbacks import ScoreCurves
from synvec.training.cluster import Cluster
from synvec.training.fit import Training
from synvec.training.options import trainer_options
from synvec.training.trained_model import read_start
from synvec.vectors.postprocessing import check_postprocessing
from synvec.vectors.word_vectors import WordVectors, digest_vectors

log = logging.getLogger(__name__)
_NGRAM_KEYS = ("min_n", "max_n", "buckets")


def training(config: DictConfig, callbacks: Sequence[Callback] = ()) -> Training:
    check_integer("seed", config.seed, 0, 2**64 - 1)
    check_number("checkpoint_seconds", config.checkpoint_seconds)
    check_number("model.auto_epochs", config.model.auto_epochs, positive=True)
    if "ckpt_path" in config:
        log.warning("ckpt_path is ignored: a command resumes its own run. See model.init_from.")
    given = settings(config.trainer)
    cluster = Cluster(given["accelerator"], given["devices"], given["num_nodes"])
    corpus, data, model = build(config.corpus), build(config.data), _model(config)
    model.check_data(data)
    start = _start(config, model)
    if start is not None:
        start.check(model, corpus.rules.normalization)
    return Training(
        corpus=corpus,
        parser=build(config.parser) if data.needs == "trees" else None,
        data=data,
        model=model,
        start=start,
        cluster=cluster,
        trainer_options=trainer_options(given, model.mixed_precision),
        callbacks=_callbacks(config, callbacks, cluster),
        labels=_labels(config) | {"corpus": corpus.name},
        settings=_naming_settings(config, model, start, callbacks),
        store=open_store(config),
        runs=output_dir(config) / "runs",
        seed=config.seed,
        threads=thread_count(config, cluster.devices),
        auto_epochs=config.model.auto_epochs,
        checkpoint_seconds=config.checkpoint_seconds,
    )


def scoring(config: DictConfig, **changes: Any) -> Scoring:
    """The job's tasks, each with those of `changes` that it has a key for."""
    nodes = {str(name): settings(node) for name, node in config.get("task", {}).items()}
    tasks = {
        name: build(node | {key: changes[key] for key in changes.keys() & node.keys()})
        for name, node in nodes.items()
    }
    others = as_texts(config.shared_with) if config.shared_with else []
    shared = [resolve_run(path, output_dir(config)) for path in others]
    devices = settings(config.trainer)["devices"]
    device = devices[0] if isinstance(devices, list) else 0
    return Scoring(tasks, shared, config.trainer.accelerator, device, thread_count(config))


def loggers(config: DictConfig) -> tuple[History, Callable[[Run], list[Logger]]]:
    """The log that every run keeps, and what makes any of Lightning's loggers beside it."""
    node = settings(config.logger)
    if node["_target_"].startswith("synvec."):
        return build(node), lambda run: []
    takes_folder = "save_dir" in keywords_of(node["_target_"]) and not node.get("save_dir")
    return History(), lambda run: [
        build(node | ({"save_dir": str(run.path)} if takes_folder else {}))
    ]


def postprocessing(config: DictConfig) -> Callable[[WordVectors], WordVectors]:
    steps = settings(config.postprocess)
    check_postprocessing(**steps, dim=config.model.dim)
    return partial(WordVectors.postprocessed, **{} if config.model.freeze else steps)


def postprocess_settings(config: DictConfig) -> dict[str, Any]:
    """As a run's name has them, which is not at all where nothing is asked for."""
    return flatten({"postprocess": settings(config.postprocess)})


def with_usable_optimizer(config: DictConfig) -> DictConfig:
    """On a GPU where Triton cannot run, autograd takes the place of the fused kernels."""
    is_fused = config.optimizer._target_.endswith(".Fused")
    if config.trainer.accelerator == "cpu" or not is_fused or not (lack := _what_triton_lacks()):
        return config
    name = config.model.fallback_optimizer
    log.warning(f"{lack}, so this GPU trains far slower, with optimizer={name}.")
    kept = [f"optimizer.{key}={config.optimizer[key]}" for key in ("lr", "schedule")]
    config = config.copy()
    with open_dict(config):
        config.optimizer = compose("train", [f"optimizer={name}", *kept]).optimizer
    return config


def _what_triton_lacks() -> str | None:
    if find_spec("triton") is None:
        return "Triton is not installed"
    if not any(map(shutil.which, [os.environ.get("CC", "gcc"), "clang"])):
        return "Triton needs a C compiler (gcc, clang or $CC), and there is none"
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        return "Triton needs Python's headers (such as python3-dev), and there are none"
    return None


def _model(config: DictConfig) -> EmbeddingModel:
    node, extra = config.model, {}
    check_flag("model.subwords", node.subwords)
    if "update_rule" in (keywords := keywords_of(node._target_)):
        extra["update_rule"] = build(config.optimizer)
    if node.subwords and "ngrams" in keywords:
        extra["ngrams"] = [node[key] for key in _NGRAM_KEYS]
    return build(node, **extra)


def _start(config: DictConfig, model: EmbeddingModel) -> Start | None:
    node = config.model
    check_flag("model.freeze", node.freeze)
    if node.freeze and node.init_from is None:
        raise SynvecError(
            "model.freeze holds earlier vectors still. Name them: model.init_from=RUN."
        )
    if node.init_from is None or not model.has_steps:
        return None
    if node.freeze and postprocess_settings(config):
        log.warning("Post-processing is left out, since it would move the frozen vectors.")
    path = resolve_run(str(node.init_from), output_dir(config))
    return read_start(path, node.freeze, type(model))


def _callbacks(config: DictConfig, given: Sequence[Callback], cluster: Cluster) -> list[Callback]:
    if given and cluster.starts_other_ranks:
        raise SynvecError(
            "Callback objects cannot reach the other processes. Name their classes in the config, "
            "as in +callbacks.NAME._target_=CLASS."
        )
    named = [build(node) for node in _callback_nodes(config).values()]
    for callback in (*named, *given):
        if not isinstance(callback, Callback):
            raise SynvecError(f"{callback!r} is not a Callback of pytorch_lightning.")
    if config.score_every is None:
        return [*named, *given]
    check_number("score_every", config.score_every, positive=True)
    if not config.get("task"):
        raise SynvecError("score_every needs tasks to score, such as 'task=[men]'.")
    dev, finish = scoring(config, split="dev"), postprocessing(config)
    return [ScoreCurves(config.score_every, lambda x: dev.scores_of(finish(x))), *named, *given]


def _callback_nodes(config: DictConfig) -> dict[str, Any]:
    nodes = {name: node for name, node in settings(config.callbacks or {}).items() if node}
    for name, node in nodes.items():
        if not isinstance(node, dict) or "_target_" not in node:
            raise SynvecError(f"callbacks.{name} needs a class: +callbacks.{name}._target_=CLASS.")
    return nodes


def _labels(config: DictConfig) -> dict[str, str | None]:
    nodes = {"model": config.model} | {k: config.data.get(k) for k in ("context", "representation")}
    return {
        key: node and (node.get("name") or node._target_.rpartition(".")[2].lower())
        for key, node in nodes.items()
    }


def _naming_settings(
    config: DictConfig, model: EmbeddingModel, start: Start | None, callbacks: Sequence[Callback]
) -> dict[str, Any]:
    """Only what the parts really receive counts, so an ignored key makes no second run."""
    groups = {group: settings(config[group]) for group in model.named_by}
    groups.get("data", {}).pop("seed", None)  # it stands beside the digest: seeds form a group
    groups["model"] |= model.input_digests()
    if config.model.pretrain:  # its vectors differ by seed, and would split the group
        groups["model"]["fuse_with"] = Run(config.model.fuse_with).record["group"]
    if model.ngrams is not None:
        groups["model"] |= {"subwords": True, **vars(model.ngrams)}
    if start is not None:
        origin = [digest_vectors(start.vectors), bool(start.weights)]
        groups["model"] |= {"init_from": digest(origin), "freeze": start.freeze}
    if model.has_steps:  # a callback may stop a run, or change its weights
        objects = {f"given{n}": describe(callback) for n, callback in enumerate(callbacks, 1)}
        groups["callbacks"] = _callback_nodes(config) | objects
    return flatten(groups) | postprocess_settings(config)
