"""Train static word embeddings fast, and learn which kind suits your task."""

from importlib import import_module
from typing import Any

# Imported on first use, so that reading vectors never waits for torch.
_HOMES = {
    "Run": "synvec.runs.directory",
    "SynvecError": "synvec.errors",
    "WordVectors": "synvec.vectors.word_vectors",
    "build": "synvec.api",
    "compare": "synvec.api",
    "evaluate": "synvec.api",
    "task": "synvec.api",
    "train": "synvec.api",
}
__all__ = ["Run", "SynvecError", "WordVectors", "build", "compare", "evaluate", "task", "train"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'synvec' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
