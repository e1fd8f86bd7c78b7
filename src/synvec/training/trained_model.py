"""The model behind a run's vectors, from its last checkpoint."""

import inspect
from pathlib import Path
from typing import Any

from synvec.models.base import EmbeddingModel
from synvec.models.continuing import Start
from synvec.models.cwindow import CWindow
from synvec.models.gbow import GBOW
from synvec.models.glove import GloVe
from synvec.models.gsg import GSG
from synvec.models.lstmlm import LSTMLM
from synvec.models.won import WON
from synvec.runs.directory import Run
from synvec.training.checkpoints import read_checkpoint
from synvec.vectors.formats.fasttext import read_output_matrix
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import Vocabulary

_OWN_MODELS = (GSG, GBOW, GloVe, CWindow, WON, LSTMLM)


def load_model(run: Run, configured: type | None = None) -> EmbeddingModel | None:
    """None unless the run kept a checkpoint, of one of our models or of the `configured` class.

    A run may come from anyone, so it can only choose among classes that are at hand already.
    """
    if not (run.has_vectors and run.checkpoint.is_file()):
        return None
    at_hand = {f"{k.__module__}.{k.__qualname__}": k for k in (*_OWN_MODELS, configured) if k}
    if (kind := at_hand.get(run.record["settings"]["model._target_"])) is None:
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


def read_start(path: Path, freeze: bool, configured: type) -> Start:
    """What `model.init_from` names: a run, a fastText model, or any other vectors."""
    vectors = WordVectors.load(path)
    model = load_model(Run(path), configured) if path.is_dir() else None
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
