"""A run's name: a readable stem, and a digest of the settings that change its result."""

import re
from dataclasses import dataclass
from typing import Any

from omegaconf import DictConfig

from synvec.config import settings
from synvec.store import digest

# These change how a job is run, and not what it computes.
_INCIDENTAL = {"memory_gb", "devices", "num_nodes", "enable_progress_bar"}


@dataclass(frozen=True)
class Identity:
    labels: dict[str, Any]  # short names of the main choices; None for those that play no part
    settings: dict[str, Any]  # flat, with dotted keys
    seed: int | None = None
    processes: int = 1

    @property
    def group(self) -> str:
        """Shared by the runs that differ only by seed."""
        stem = "-".join(str(label) for label in self.labels.values() if label is not None)
        stem = re.sub(r"[^\w.+-]+", "_", stem).encode()[:120].decode(errors="ignore")
        return f"{stem}-{digest(self.settings)[:10]}"

    @property
    def name_on_one_process(self) -> str:
        return self.group if self.seed is None else f"{self.group}-seed{self.seed}"

    @property
    def name(self) -> str:
        return self.name_on_one_process + (f"-x{self.processes}" if self.processes > 1 else "")


def identify_training(
    config: DictConfig, corpus_name: str, digests: dict[str, str], trains: bool, processes: int
) -> Identity:
    """Only what the model and its data refer to counts, so an ignored key makes no second run.

    `digests` stand in for settings that name files, by dotted key.
    """
    groups = ("model", "data", "optimizer", "trainer") if trains else ("model",)
    flat = flatten({group: settings(config[group]) for group in groups})
    flat.pop("data.seed", None)  # it stands beside the digest, so that seeds form a group
    labels = {
        "model": _label(config.model),
        "context": _label(config.data.get("context")),
        "representation": _label(config.data.get("representation")),
        "corpus": corpus_name,
    }
    return Identity(labels, flat | digests, config.seed, processes)


def flatten(tree: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        if isinstance(value, dict):
            flat |= flatten(value, f"{prefix}{key}.")
        elif key not in _INCIDENTAL:
            is_whole = isinstance(value, float) and value.is_integer()
            flat[prefix + key] = int(value) if is_whole else value
    return flat


def _label(node: DictConfig | None) -> str | None:
    return None if node is None else node.get("name") or node._target_.rpartition(".")[2].lower()
