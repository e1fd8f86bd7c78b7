"""Train static word embeddings fast, and learn which kind suits your task."""

from importlib import import_module
from typing import Any

# Each name's module is imported on first use, so that reading vectors never waits for torch.
_MODULES = {
    "Run": "synvec.runs.directory",
    "SynvecError": "synvec.errors",
    "TextEmbedder": "synvec.vectors.transformer",
    "WordVectors": "synvec.vectors.word_vectors",
    **dict.fromkeys(["train", "grid", "tune", "evaluate", "combine"], "synvec.api"),
    **dict.fromkeys(["results", "compare", "shift", "axis", "passages"], "synvec.api"),
    **dict.fromkeys(["build", "task"], "synvec.api"),
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'synvec' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
