"""Load the model behind a run's vectors from its last checkpoint."""

import inspect

from synvec import migration
from synvec.models.base import EmbeddingModel
from synvec.models.cwindow import CWindow
from synvec.models.gbow import GBOW
from synvec.models.glove import GloVe
from synvec.models.gsg import GSG
from synvec.models.initial_vectors import InitialVectors
from synvec.models.lstmlm import LSTMLM
from synvec.models.texts import TextModel
from synvec.models.won import WON
from synvec.runs.directory import Run
from synvec.training.checkpoints import read_checkpoint
from synvec.vectors.formats.fasttext import read_output_matrix
from synvec.vectors.reference import Reference

_OWN_MODELS = (GSG, GBOW, GloVe, CWindow, WON, LSTMLM, TextModel)


def load_model(run: Run, configured: type[EmbeddingModel] | None = None) -> EmbeddingModel | None:
    """Return the run's model, if it kept a checkpoint of ours or of the `configured` class.

    A run may come from anyone, so it can only choose among classes that are imported already.
    """
    if not (run.has_vectors and run.checkpoint.is_file()):
        return None
    record = run.record
    allowed = {kind.__name__: kind for kind in (*_OWN_MODELS, configured) if kind}
    kind = allowed.get(str(record["code"].get("model")).split(" ")[0])
    if kind is None:
        return None
    checkpoint = read_checkpoint(run.checkpoint)
    migration.describe_tables(run.path, record, checkpoint)
    taken = inspect.getfullargspec(kind.__init__)
    given = checkpoint["hyper_parameters"].items()
    model = kind(**{key: x for key, x in given if taken.varkw or key in taken.kwonlyargs})
    model.on_load_checkpoint(checkpoint)
    model.load_state_dict(checkpoint["state_dict"])
    model.load_extra_files(run.path)
    if checkpoint["tables"].get("is_frozen"):
        model.initial_vectors = run.vectors
    return model


def read_initial_vectors(
    reference: Reference, freeze: bool, configured: type[EmbeddingModel]
) -> InitialVectors:
    """Read what `model.init_from` names: a run, a fastText model, or any other vectors."""
    path = reference.path
    vectors = reference.vectors
    model = load_model(Run(path), configured) if path.is_dir() else None
    if model is not None:
        weights = {name: weight.detach().numpy() for name, weight in model.named_parameters()}
        # The other tables belong with the vectors as they were before any post-processing.
        vectors = vectors if freeze else model.word_vectors()
        return InitialVectors(
            str(path), vectors, freeze, weights, model.row_names(), model.exported
        )
    if path.is_file() and (outputs := read_output_matrix(path)) is not None:
        names = {"words": vectors.vocabulary}
        return InitialVectors(str(path), vectors, freeze, {"words": outputs}, names, ("contexts",))
    return InitialVectors(str(path), vectors, freeze)
