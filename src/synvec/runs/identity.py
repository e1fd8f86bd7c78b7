"""A run's name: a readable stem, and a digest of the settings that change its result."""

import inspect
import re
from dataclasses import dataclass
from typing import Any

from synvec.disk.store import digest

# These change how a job is run, and not what it computes.
_INCIDENTAL = {"memory_gb", "devices", "num_nodes", "enable_progress_bar"}
# Keys that came after the first release, with the defaults under which they change nothing.
# At those they stay out of the digest, or every stored run would get a new name.
_LATER_KEYS = {
    "data.negative_span": 1,
    "model.freeze": False,
    "optimizer.private_rows": 0,
    "postprocess.center": False,
    "postprocess.remove_components": 0,
}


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


def flatten(tree: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """The settings that name a run, under dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        if isinstance(value, dict):
            flat |= flatten(value, f"{prefix}{key}.")
        elif key not in _INCIDENTAL and _LATER_KEYS.get(f"{prefix}{key}", ...) != value:
            is_whole = isinstance(value, float) and value.is_integer()
            flat[f"{prefix}{key}"] = int(value) if is_whole else value
    return flat


def describe(thing: object) -> dict[str, Any]:
    """An object's class, and those of its constructor's plain arguments that it has kept."""
    kind = type(thing)
    kept = {
        name: getattr(thing, name, None) for name in inspect.signature(kind.__init__).parameters
    }
    plain = {key: x for key, x in kept.items() if isinstance(x, bool | int | float | str)}
    return {"_target_": f"{kind.__module__}.{kind.__qualname__}", **plain}
