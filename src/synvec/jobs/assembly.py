"""From a job's config to its parts and its record. Nothing below this package reads a config."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import getitem
from typing import Any

from omegaconf import DictConfig, open_dict
from pytorch_lightning import Callback
from pytorch_lightning.loggers import Logger

from synvec.config.building import build, parameters_of, settings, target_of
from synvec.config.composing import (
    GROUPS,
    Invocation,
    as_texts,
    compose,
    open_store,
    output_dir,
    resolved,
    thread_count,
)
from synvec.config.quoting import key_of, literal
from synvec.corpus.base import Corpus
from synvec.disk.code_digest import object_digest
from synvec.disk.store import digest
from synvec.errors import SynvecError, check_integer, check_number
from synvec.jobs.job import Job
from synvec.jobs.recorder import Recorder
from synvec.jobs.references import reference_to, task_references, teachers_of
from synvec.jobs.scoring import Scoring
from synvec.models.base import EmbeddingModel
from synvec.models.continuing import Start
from synvec.optim.update_rules import what_triton_lacks
from synvec.runs.directory import Run
from synvec.runs.history import History
from synvec.runs.record import Record
from synvec.sources.base import VectorSource
from synvec.training.callbacks import Deadline, ScoreCurves
from synvec.training.cluster import Cluster
from synvec.training.fit import GradientTraining
from synvec.training.options import trainer_options
from synvec.training.trained_model import read_start
from synvec.vectors.combining import check_weights
from synvec.vectors.postprocessing import check_postprocessing
from synvec.vectors.reference import Reference
from synvec.vectors.word_vectors import WordVectors, digest_vectors

log = logging.getLogger(__name__)
References = Mapping[str, Reference]


def job(
    config: DictConfig,
    invocation: Invocation,
    starts: References,
    callbacks: Sequence[Callback] = (),
) -> Job:
    config, invocation = with_usable_optimizer(config, invocation)
    parts = Recorder(config, invocation, starts)
    cluster = Cluster(
        *(settings(config.trainer[k]) for k in ("accelerator", "devices", "num_nodes"))
    )
    corpus, finish = parts.build("corpus"), _postprocessing(config, parts, starts)
    if issubclass(target_of(config.model), VectorSource):
        source, processes = parts.build("model"), 1
    else:
        source = _gradient_training(config, parts, cluster, corpus, starts.get("model.init_from"))
        source.callbacks = _callbacks(config, parts, callbacks, cluster, finish)
        if invocation.deadline is not None:  # which is no part of the method
            source.callbacks.append(Deadline(invocation.deadline))
        processes = cluster.size
    parser = parts.build("parser") if corpus.needs_parser(source.needs) else None
    threads = thread_count(config, cluster.devices)
    parts.note("threads", threads)
    digests = {key: start.digest for key, start in starts.items() if key not in parts.inputs}
    record = Record(
        command="train",
        labels=_labels(config, parts) | {"corpus": corpus.name},
        settings=parts.settings,
        inputs=parts.inputs | digests,
        code=parts.code,
        seed=config.seed,
        processes=processes,
        execution=parts.execution,
        overrides=_resolved(invocation.overrides, starts),
        starts={key: start.asked for key, start in starts.items()},
        choices=_choices(invocation, parts),
        classes=parts.classes,
        config_folders=invocation.folders,
        import_path=parts.import_path,
    )
    return Job(
        corpus=corpus,
        parser=parser,
        source=source,
        finish=finish,
        cluster=cluster,
        record=record,
        config=_saved(config, starts),
        store=open_store(config),
        runs=output_dir(config) / "runs",
        threads=threads,
        teachers=teachers_of(starts.values()),
    )


def evaluation_record(
    config: DictConfig, invocation: Invocation, source: Reference, vectors: WordVectors
) -> Record:
    parts = Recorder(config, invocation, {"vectors": source})
    parts.take("postprocess")
    folder = source.path.parent if source.path.name == "vectors" else source.path
    return Record(
        command="evaluate",
        labels={"command": "evaluate", "vectors": folder.resolve().name},
        settings=parts.settings,
        inputs={"vectors": digest_vectors(vectors)},
        overrides=_resolved(invocation.overrides, {"vectors": source}),
    )


def combination_record(
    config: DictConfig, invocation: Invocation, sources: list[Reference]
) -> Record:
    check_integer("dim", config.dim)
    weights = [1] * len(sources) if config.weights is None else settings(config.weights)
    check_weights("weights", weights if isinstance(weights, list) else [weights], len(sources))
    if len(sources) < 2:
        raise SynvecError("Give two runs or files at least, as in 'vectors=[RUN,glove.txt]'.")
    check_postprocessing(**settings(config.postprocess), dim=config.dim)
    parts = Recorder(config, invocation, {})
    parts.note("vectors", list(map(str, sources)))
    parts.note("weights", [float(weight) for weight in weights])
    parts.note("dim", min(config.dim, sum(source.vectors.dim for source in sources)))
    parts.take("postprocess")
    typed = f"vectors={literal(parts.settings['vectors'])}"
    return Record(
        command="combine",
        labels={"model": "combined"},
        settings=parts.settings,
        inputs={"vectors": digest([source.digest for source in sources])},
        overrides=[typed if key_of(o) == "vectors" else o for o in invocation.overrides],
        choices=_choices(invocation, parts),
        config_folders=invocation.folders,
    )


def scoring(config: DictConfig, invocation: Invocation | None = None, **changes: Any) -> Scoring:
    """The job's tasks, each with those of `changes` that it has a key for."""
    invocation, references = invocation or Invocation(), task_references(config)
    shared = [reference_to(text, config) for text in as_texts(config.shared_with or [])]
    tasks, requests = {}, {}
    for name, node in config.get("task", {}).items():
        parts = Recorder(config, invocation, references)
        own = {key: value for key, value in changes.items() if key in node}
        tasks[name] = parts.build(f"task.{name}", **own)
        requests[name] = {
            "task": name,
            "settings": parts.settings | parts.execution | {"shared_with": [*map(str, shared)]},
            "classes": parts.classes,
            "config_folders": invocation.folders,
            "import_path": parts.import_path,
        }
    devices = settings(config.trainer.devices)
    device = devices[0] if isinstance(devices, list) else 0
    accelerator, threads = config.trainer.accelerator, thread_count(config)
    return Scoring(tasks, requests, shared, accelerator, device, threads)


def loggers(config: DictConfig) -> tuple[History, Callable[[Run], list[Logger]]]:
    """The log that every run keeps, and what makes any of Lightning's loggers beside it."""
    node = settings(config.logger)
    if node["_target_"].startswith("synvec."):
        return build(node), lambda run: []
    takes_folder = "save_dir" in parameters_of(target_of(node)) and not node.get("save_dir")
    return History(), lambda run: [
        build(node | ({"save_dir": str(run.path)} if takes_folder else {}))
    ]


def with_usable_optimizer(
    config: DictConfig, invocation: Invocation
) -> tuple[DictConfig, Invocation]:
    """On a GPU where Triton cannot run, autograd takes the place of the fused kernels."""
    is_fused = config.optimizer._target_.endswith(".Fused")
    if config.trainer.accelerator == "cpu" or not is_fused:
        return config, invocation
    has_kernel = getattr(target_of(config.model), "has_kernel", None)  # None if it takes no steps
    lack = what_triton_lacks() if has_kernel else "No kernel computes this model's loss"
    if has_kernel is None or not lack:
        return config, invocation
    name = config.model.fallback_optimizer
    log.warning(f"{lack}, so this GPU trains far slower, with optimizer={name}.")
    kept = [f"optimizer.{key}={config.optimizer[key]}" for key in ("lr", "schedule")]
    config = config.copy()
    with open_dict(config):
        config.optimizer = compose("train", [f"optimizer={name}", *kept]).optimizer
    return config, replace(invocation, choices=invocation.choices | {"optimizer": name})


def _gradient_training(
    config: DictConfig,
    parts: Recorder,
    cluster: Cluster,
    corpus: Corpus,
    earlier: Reference | None,
) -> GradientTraining:
    for key in ("checkpoint_seconds", "model.auto_epochs", "model.subwords"):
        parts.take(key)
    extra = {"update_rule": parts.build("optimizer")}
    if config.model.subwords:
        extra["ngrams"] = [parts.take(f"model.{key}") for key in ("min_n", "max_n", "buckets")]
    model = parts.build("model", **extra)
    data = parts.build("data", **model.data_needs())
    model.check_data(data)
    options = trainer_options(settings(config.trainer), model.mixed_precision)
    parts.note("trainer", options | {"devices": cluster.devices})
    return GradientTraining(
        data=data,
        model=model,
        start=_start(parts, earlier, model, corpus),
        cluster=cluster,
        trainer_options=options,
        seed=config.seed,
        auto_epochs=config.model.auto_epochs,
        checkpoint_seconds=config.checkpoint_seconds,
    )


def _start(
    parts: Recorder, earlier: Reference | None, model: EmbeddingModel, corpus: Corpus
) -> Start | None:
    parts.take("model.init_from")
    freeze = parts.take("model.freeze")
    if earlier is None:
        if freeze:
            raise SynvecError("model.freeze holds earlier vectors still. Set model.init_from=RUN.")
        return None
    start = read_start(earlier, freeze, type(model))
    start.check(model, corpus.rules.normalization)
    content = [earlier.method or digest_vectors(start.vectors), bool(start.weights)]
    parts.inputs["model.init_from"] = digest(content)
    return start


def _postprocessing(
    config: DictConfig, parts: Recorder, starts: References
) -> Callable[[WordVectors], WordVectors]:
    steps = settings(config.postprocess)
    check_postprocessing(**steps, dim=config.model.dim)
    if config.model.freeze and "model.init_from" in starts:
        steps |= {"center": False, "remove_components": 0}  # which would move the frozen vectors
    parts.note("postprocess", steps)
    return partial(WordVectors.postprocessed, **steps)


def _callbacks(
    config: DictConfig,
    parts: Recorder,
    given: Sequence[Callback],
    cluster: Cluster,
    finish: Callable[[WordVectors], WordVectors],
) -> list[Callback]:
    """They are part of the method, since a callback may stop a run or change its weights."""
    if given and cluster.starts_other_ranks:
        raise SynvecError(
            "Callback objects cannot reach the other processes. Name their classes in the config, "
            "as in +callbacks.NAME._target_=CLASS."
        )
    callbacks = []
    for name, node in settings(config.callbacks or {}).items():
        if node and (not isinstance(node, dict) or "_target_" not in node):
            raise SynvecError(f"callbacks.{name} needs a class: +callbacks.{name}._target_=CLASS.")
        if node:
            callbacks.append(parts.build(f"callbacks.{name}"))
    callbacks += given
    for callback in callbacks:
        if not isinstance(callback, Callback):
            raise SynvecError(
                f"{type(callback).__name__} is not a Callback of pytorch_lightning. Take it from "
                "that package, and not from lightning.pytorch."
            )
    for number, callback in enumerate(given, 1):
        version = digest([number, object_digest(callback)])
        parts.code[f"callbacks.given{number}"] = f"{type(callback).__name__} {version}"
    if config.score_every is None:
        return callbacks
    check_number("score_every", config.score_every, positive=True)
    if not config.get("task"):
        raise SynvecError("score_every needs tasks to score, such as 'task=[men]'.")
    dev = scoring(config, split="dev")
    if callbacks:  # which may act on the scores
        parts.take("score_every")
        parts.inputs["tasks"] = digest({k: task.fingerprint() for k, task in dev.tasks.items()})
    curves = ScoreCurves(config.score_every, dev.tasks, lambda x: dev.scores_of(finish(x)))
    return [curves, *callbacks]


def _labels(config: DictConfig, parts: Recorder) -> dict[str, str | None]:
    labels: dict[str, str | None] = dict.fromkeys(["model", "context", "representation"])
    for group in labels:
        if path := parts.classes.get(group) or parts.classes.get(f"data.{group}"):
            labels[group] = str(config[group].get("name") or path.rpartition(".")[2].lower())
    return labels


def _choices(invocation: Invocation, parts: Recorder) -> dict[str, str]:
    """Those that took effect."""
    used = {key.partition(".")[0] for key in [*parts.settings, *parts.classes]}
    kept = used.intersection(GROUPS) | {"experiment", "logger"}
    return {group: option for group, option in invocation.choices.items() if group in kept}


def _resolved(overrides: list[str], references: References) -> list[str]:
    paths = {key: str(each) for key, each in references.items() if each.method is None}
    return [
        f"{o.partition('=')[0]}={literal(paths[key_of(o)])}" if key_of(o) in paths else o
        for o in overrides
    ]


def _saved(config: DictConfig, starts: References) -> dict[str, Any]:
    """The config as plain data, in which further ranks find the very starts that this one has."""
    plain = resolved(config)
    for key, start in starts.items():
        *nodes, name = key.split(".")
        reduce(getitem, nodes, plain)[name] = str(start)
    return plain
