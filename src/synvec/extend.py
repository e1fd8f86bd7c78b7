"""What a context type, a model or a task of your own is built from. See docs/extending.md."""

from synvec.contexts.base import ContextBags, ContextType
from synvec.data.batches import BagBatch
from synvec.models.gsg import GSG
from synvec.tasks.base import Task
from synvec.tasks.result import Scores
from synvec.tasks.tally import Tally
from synvec.vectors.reference import Reference

__all__ = ["GSG", "BagBatch", "ContextBags", "ContextType", "Reference", "Scores", "Tally", "Task"]
