"""The model behind a run's vectors, from its last checkpoint."""

import inspect
from importlib import import_module
from pathlib import Path
from typing import Any

from synvec.models.base import EmbeddingModel
from synvec.models.continuing import Start
from synvec.runs.directory import Run
from synvec.training.checkpoints import read_checkpoint
from synvec.vectors.formats.fasttext import read_output_matrix
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import Vocabulary


def load_model(run: Run) -> EmbeddingModel | None:
    """None unless the run trained a model, kept its checkpoint, and its class can be imported."""
    if not (run.has_vectors and run.checkpoint.is_file()):
        return None
    settings = run.record["settings"]
    module, _, name = settings["model._target_"].rpartition(".")
    try:
        kind = getattr(import_module(module), name)
    except (ImportError, AttributeError):
        return None
    checkpoint = read_checkpoint(run.checkpoint)
    if "tables" in checkpoint:
        taken = inspect.getfullargspec(kind.__init__)
        given = checkpoint["hyper_parameters"].items()
        model = kind(**{key: x for key, x in given if taken.varkw or key in taken.kwonlyargs})
        model.on_load_checkpoint(checkpoint)
    else:
        model = _from_first_format(kind, run, checkpoint["state_dict"])
    model.load_state_dict(checkpoint["state_dict"])
    model.load_beside(run.path)
    return model


def read_start(path: Path, freeze: bool) -> Start:
    """What `model.init_from` names: a run, a fastText model, or any other vectors."""
    vectors = WordVectors.load(path)
    model = load_model(Run(path)) if path.is_dir() else None
    if model is not None:
        weights = {name: weight.detach().numpy() for name, weight in model.named_parameters()}
        # The other tables belong with the vectors as they were before any post-processing.
        vectors = vectors if freeze else model.word_vectors()
        return Start(str(path), vectors, freeze, weights, model.row_names(), model.exported)
    if path.is_file() and (outputs := read_output_matrix(path)) is not None:
        names = {"words": vectors.vocabulary}
        return Start(str(path), vectors, freeze, {"words": outputs}, names, ("contexts",))
    return Start(str(path), vectors, freeze)


def _from_first_format(kind: Any, run: Run, weights: dict[str, Any]) -> EmbeddingModel:
    """A checkpoint of the first release has only weights; the rest of its run tells the rest."""
    record, vectors = run.record, run.vectors
    own = {k.removeprefix("model."): x for k, x in record["settings"].items() if k[:6] == "model."}
    model = kind(**{key: value for key, value in own.items() if key != "_target_"})
    labels = record["labels"]
    are_words = labels["representation"] in ("unbound", None) and labels["context"] != "pairs"
    model.vocabulary, model.normalization = vectors.vocabulary, vectors.normalization
    model.choose_export(are_words)
    model.recalled_contexts = vectors.vocabulary if are_words else None
    if model.exported == ("contexts",) and not are_words:
        model.vocabulary, model.recalled_contexts = Vocabulary([]), vectors.vocabulary
    model.make_room(weights)
    return model
