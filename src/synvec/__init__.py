"""Train static word embeddings fast, and learn which kind suits your task."""

from importlib import import_module
from typing import Any

# Imported on first use, so that reading vectors never waits for torch.
_FUNCTIONS: tuple[str, ...] = (
    "build",
    "combine",
    "compare",
    "evaluate",
    "grid",
    "results",
    "task",
    "train",
    "tune",
)
_FUNCTIONS += ("axis", "passages", "shift")
_HOMES = {
    "Run": "synvec.runs.directory",
    "SynvecError": "synvec.errors",
    "TextEmbedder": "synvec.vectors.transformer",
    "WordVectors": "synvec.vectors.word_vectors",
    **dict.fromkeys(_FUNCTIONS, "synvec.api"),
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'synvec' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
