"""Build a job's parts and its record from a config. Nothing below this package reads a config."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import getitem
from typing import Any

from omegaconf import DictConfig
from pytorch_lightning import Callback

from synvec.config.building import settings
from synvec.config.composing import (
    GROUPS,
    Invocation,
    open_store,
    output_dir,
    resolved,
    thread_count,
)
from synvec.config.quoting import key_of, literal
from synvec.jobs.gradient_training import gradient_training, with_usable_optimizer
from synvec.jobs.job import Job
from synvec.jobs.recorder import Recorder
from synvec.jobs.references import takes_gradient_steps
from synvec.runs.record import Record
from synvec.sources.base import VectorSource
from synvec.training.cluster import Cluster
from synvec.vectors.postprocessing import check_postprocessing
from synvec.vectors.reference import Reference
from synvec.vectors.word_vectors import WordVectors


def training_job(
    config: DictConfig,
    invocation: Invocation,
    references: dict[str, Reference],
    callbacks: Sequence[Callback] = (),
) -> Job:
    """Build the job of `train`, whose source is the config's `model`."""
    config, invocation = with_usable_optimizer(config, invocation)
    recorder = Recorder(config, invocation, references)
    cluster = _cluster(config)
    corpus = recorder.build("corpus")
    postprocess = _postprocessing(config, recorder, config.model.dim)
    source: VectorSource
    if takes_gradient_steps(config):
        source = gradient_training(recorder, cluster, corpus, postprocess, callbacks)
    else:
        source = recorder.build("model")
    if source.needs is None:  # a combination of finished vectors, which is the job of `combine`
        as_combine = Invocation(
            choices={"logger": invocation.choices["logger"]}, folders=invocation.folders
        )
        job = job_without_corpus(config, as_combine, source, list(references.values()))
        return replace(job, corpus=corpus)  # `tune` checks its tasks against the corpus
    parser = recorder.build("parser") if corpus.needs_parser(source.needs) else None
    threads = thread_count(config, cluster.devices)
    recorder.note("threads", threads)
    record = _training_record(recorder, corpus.name, source.processes)
    paths = {key: str(each) for key, each in references.items() if not each.is_prerequisite}
    return Job(
        source=source,
        references=references,
        corpus=corpus,
        parser=parser,
        postprocess=postprocess,
        cluster=cluster,
        record=_with_command(record, recorder, paths),
        config=_saved_config(config, references),
        store=open_store(config),
        runs=output_dir(config) / "runs",
        threads=threads,
    )


def job_without_corpus(
    config: DictConfig,
    invocation: Invocation,
    source: VectorSource,
    vectors: Reference | list[Reference],
) -> Job:
    """Build the job of `evaluate` or `combine`, whose source is made from the key `vectors`."""
    paths = {"vectors": list(map(str, vectors)) if isinstance(vectors, list) else str(vectors)}
    recorder = Recorder(config, invocation, {})
    postprocess = _postprocessing(config, recorder, source.dim)
    record = source.content_record(recorder.settings)
    return Job(
        source=source,
        references={},
        corpus=None,
        parser=None,
        postprocess=postprocess,
        cluster=Cluster(is_alone=True),
        record=_with_command(record, recorder, paths),
        config=resolved(config) | paths,
        store=open_store(config),
        runs=output_dir(config) / "runs",
        threads=thread_count(config),
    )


def _cluster(config: DictConfig) -> Cluster:
    trainer = config.trainer
    return Cluster(trainer.accelerator, settings(trainer.devices), trainer.num_nodes)


def _postprocessing(
    config: DictConfig, recorder: Recorder, dim: int
) -> Callable[[WordVectors], WordVectors]:
    steps = settings(config.postprocess)
    check_postprocessing(**steps, dim=dim)
    if "model.init_from" in recorder.references and config.model.freeze:
        steps |= {"center": False, "remove_components": 0}  # which would move the frozen vectors
    recorder.note("postprocess", steps)
    return partial(WordVectors.postprocessed, **steps)


def _training_record(recorder: Recorder, corpus_name: str, processes: int) -> Record:
    """Say what a run on a corpus is, from the keys that its parts received."""
    references = recorder.references.items()
    digests = {key: each.digest for key, each in references if key not in recorder.inputs}
    labels = {group: _label(group, recorder) for group in ("model", "context", "representation")}
    return Record(
        command="train",
        labels=labels | {"corpus": corpus_name},
        settings=recorder.settings,
        inputs=recorder.inputs | digests,
        code=recorder.code,
        seed=recorder.config.seed,
        processes=processes,
        execution=recorder.execution,
        starts={key: each.asked for key, each in references},
    )


def _label(group: str, recorder: Recorder) -> str | None:
    """Return the short name of the group's choice, or None if the job has no such part."""
    target = recorder.classes.get(group) or recorder.classes.get(f"data.{group}")
    if target is None:
        return None
    return str(recorder.config[group].get("name") or target.rpartition(".")[2].lower())


def _with_command(record: Record, recorder: Recorder, paths: dict[str, Any]) -> Record:
    """Add what makes the run again. `paths` stand for what was typed, such as `best:men`."""
    invocation = recorder.invocation
    overrides = []
    for override in invocation.overrides:
        if key_of(override) in paths:
            override = f"{override.partition('=')[0]}={literal(paths[key_of(override)])}"
        overrides.append(override)
    used = {key.partition(".")[0] for key in [*recorder.settings, *recorder.classes]}
    groups = used.intersection(GROUPS) | {"experiment", "logger"}
    return replace(
        record,
        overrides=overrides,
        choices={group: x for group, x in invocation.choices.items() if group in groups},
        classes=recorder.classes,
        config_folders=invocation.folders,
        import_path=recorder.import_path,
    )


def _saved_config(config: DictConfig, references: dict[str, Reference]) -> dict[str, Any]:
    """Return the config as plain data, with the path that each reference was resolved to."""
    plain = resolved(config)
    for key, reference in references.items():
        *nodes, name = key.split(".")
        reduce(getitem, nodes, plain)[name] = str(reference)
    return plain
