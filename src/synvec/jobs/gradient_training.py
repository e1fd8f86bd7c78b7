"""Build the source that trains by gradient steps: its model, data, Trainer keys and callbacks."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from omegaconf import DictConfig, open_dict
from pytorch_lightning import Callback

from synvec.config.building import parameters_of, settings, target_of
from synvec.config.composing import Invocation, compose
from synvec.corpus.base import Corpus
from synvec.disk.code_digest import object_digest
from synvec.disk.store import digest
from synvec.errors import SynvecError, check_number
from synvec.jobs.recorder import Recorder
from synvec.jobs.references import takes_gradient_steps
from synvec.jobs.scoring import Scoring
from synvec.models.base import EmbeddingModel
from synvec.models.initial_vectors import InitialVectors
from synvec.optim.update_rules import what_triton_lacks
from synvec.training.callbacks import Deadline, ScoreCurves
from synvec.training.cluster import Cluster
from synvec.training.fit import GradientTraining
from synvec.training.options import trainer_options
from synvec.training.trained_model import read_initial_vectors
from synvec.vectors.word_vectors import WordVectors, digest_vectors

log = logging.getLogger(__name__)
Postprocess = Callable[[WordVectors], WordVectors]


def gradient_training(
    recorder: Recorder,
    cluster: Cluster,
    corpus: Corpus,
    postprocess: Postprocess,
    given_callbacks: Sequence[Callback],
) -> GradientTraining:
    config = recorder.config
    if given_callbacks and cluster.size > 1 and not cluster.is_launched:
        raise SynvecError(
            "Callback objects cannot reach the other processes. Name their classes in the config, "
            "as in +callbacks.NAME._target_=CLASS."
        )
    extra = {"update_rule": recorder.build("optimizer")}
    if "ngrams" in parameters_of(target_of(config.model)) and recorder.take("model.subwords"):
        extra["ngrams"] = [recorder.take(f"model.{key}") for key in ("min_n", "max_n", "buckets")]
    model = recorder.build("model", **extra)
    data = recorder.build("data", **model.data_needs())
    model.check_data(data)
    options = trainer_options(settings(config.trainer), model.mixed_precision)
    recorder.note("trainer", options | {"devices": cluster.devices})
    initial_vectors = _initial_vectors(recorder, model, corpus)
    callbacks = _users_callbacks(recorder, given_callbacks)
    if config.score_every is not None:
        callbacks.insert(0, _score_curves(recorder, postprocess, is_watched=bool(callbacks)))
    if recorder.invocation.deadline is not None:  # which is no part of the method
        callbacks.append(Deadline(recorder.invocation.deadline))
    return GradientTraining(
        data=data,
        model=model,
        initial_vectors=initial_vectors,
        cluster=cluster,
        trainer_options=options,
        callbacks=callbacks,
        seed=config.seed,
        auto_epochs=recorder.take("model.auto_epochs"),
        checkpoint_seconds=recorder.take("checkpoint_seconds"),
    )


def with_usable_optimizer(
    config: DictConfig, invocation: Invocation
) -> tuple[DictConfig, Invocation]:
    """Replace the fused optimizer by autograd on a GPU where no Triton kernel can run."""
    is_fused = config.optimizer._target_.endswith(".Fused")
    if config.trainer.accelerator == "cpu" or not is_fused or not takes_gradient_steps(config):
        return config, invocation
    has_kernel = target_of(config.model).has_kernel
    obstacle = what_triton_lacks() if has_kernel else "No kernel computes this model's loss"
    if not obstacle:
        return config, invocation
    name = config.model.fallback_optimizer
    log.warning(f"{obstacle}, so this GPU trains far slower, with optimizer={name}.")
    kept = [f"optimizer.{key}={config.optimizer[key]}" for key in ("lr", "schedule")]
    config = config.copy()
    with open_dict(config):
        config.optimizer = compose("train", [f"optimizer={name}", *kept]).optimizer
    return config, replace(invocation, choices=invocation.choices | {"optimizer": name})


def _initial_vectors(
    recorder: Recorder, model: EmbeddingModel, corpus: Corpus
) -> InitialVectors | None:
    recorder.take("model.init_from")
    freeze = recorder.take("model.freeze")
    reference = recorder.references.get("model.init_from")
    if reference is None:
        if freeze:
            raise SynvecError("model.freeze holds earlier vectors still. Set model.init_from=RUN.")
        return None
    initial_vectors = read_initial_vectors(reference, freeze, type(model))
    initial_vectors.check(model, corpus.rules.normalization)
    content = [
        reference.identity or digest_vectors(initial_vectors.vectors),
        bool(initial_vectors.weights),
    ]
    recorder.inputs["model.init_from"] = digest(content)
    return initial_vectors


def _users_callbacks(recorder: Recorder, given: Sequence[Callback]) -> list[Callback]:
    """Build and record the callbacks. They are part of the method: one may stop a run early."""
    callbacks = []
    for name, node in settings(recorder.config.callbacks or {}).items():
        if not node:
            continue
        if not isinstance(node, dict) or "_target_" not in node:
            raise SynvecError(f"callbacks.{name} needs a class: +callbacks.{name}._target_=CLASS.")
        callbacks.append(recorder.build(f"callbacks.{name}"))
    callbacks += given
    for callback in callbacks:
        if not isinstance(callback, Callback):
            raise SynvecError(
                f"{type(callback).__name__} is not a Callback of pytorch_lightning. Take it from "
                "that package, and not from lightning.pytorch."
            )
    for number, callback in enumerate(given, 1):
        version = digest([number, object_digest(callback)])
        recorder.code[f"callbacks.given{number}"] = f"{type(callback).__name__} {version}"
    return callbacks


def _score_curves(recorder: Recorder, postprocess: Postprocess, is_watched: bool) -> ScoreCurves:
    """Build the callback of `score_every`. It enters the record if another may act on it."""
    config = recorder.config
    check_number("score_every", config.score_every, positive=True)
    if not config.get("task"):
        raise SynvecError("score_every needs tasks to score, such as 'task=[men]'.")
    dev = Scoring(config, split="dev")
    if is_watched:
        recorder.take("score_every")
        fingerprints = {name: task.fingerprint() for name, task in dev.tasks.items()}
        recorder.inputs["tasks"] = digest(fingerprints)
    return ScoreCurves(
        config.score_every, dev.tasks, lambda vectors: dev.scores_of(postprocess(vectors))
    )
