"""What your own parts are built from. See docs/extending.md."""

from synvec.checking import check
from synvec.contexts.base import ContextBags, ContextType
from synvec.contexts.linear import Linear
from synvec.contexts.representations import Representation
from synvec.data.batches import BagBatch, Cooccurrences, ShuffledSentences
from synvec.models.gbow import GBOW
from synvec.models.glove import GloVe
from synvec.models.gsg import GSG
from synvec.models.sparse import negative_sampling_losses
from synvec.models.won import WON
from synvec.sources.base import VectorSource
from synvec.tasks.base import Task
from synvec.tasks.result import Scores, Tally
from synvec.vectors.reference import Reference

__all__ = [
    "GBOW",
    "GSG",
    "WON",
    "BagBatch",
    "ContextBags",
    "ContextType",
    "Cooccurrences",
    "GloVe",
    "Linear",
    "Reference",
    "Representation",
    "Scores",
    "ShuffledSentences",
    "Tally",
    "Task",
    "VectorSource",
    "check",
    "negative_sampling_losses",
]
