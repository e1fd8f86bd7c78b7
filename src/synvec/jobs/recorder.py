"""Build parts from a config, and note what each one really receives."""

import glob
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf

from synvec.config.building import build, flattened, parameters_of, settings, target_of
from synvec.config.composing import Invocation
from synvec.config.quoting import is_path_key, key_of
from synvec.disk.code_digest import code_digest, import_folder
from synvec.disk.files import as_path
from synvec.runs.record import Flat
from synvec.vectors.reference import Reference

# These change how a job is run, and not what it is meant to compute.
_EXECUTION_KEYS = re.compile(
    r"threads|memory_gb|data_dir|checkpoint_seconds|model\.auto_epochs"
    r"|optimizer\.(in_flight|private_rows)|trainer\.(devices|num_nodes|enable_progress_bar)"
)
_LINK = re.compile(r"\$\{([\w.]+)\}")
_DATA_KEYS = ("corpus.", "parser.", "task.", "data_dir")


class Recorder:
    """A key that no part receives is never noted, so it names no run and shows in no table."""

    def __init__(
        self, config: DictConfig, invocation: Invocation, references: Mapping[str, Reference]
    ) -> None:
        self.config = config
        self.invocation = invocation
        self.references = references
        self._written = flattened(OmegaConf.to_container(config))
        self._typed = set(map(key_of, invocation.overrides))
        self.settings: Flat = {}
        self.execution: Flat = {}
        self.inputs: dict[str, str] = {}
        self.code: dict[str, str] = {}
        self.classes: dict[str, str] = {}
        self.import_path: list[str] = []

    def build(self, key: str, **extra: Any) -> Any:
        """Build the node's class. Keywords that name vectors receive their `Reference`."""
        node = self.take(key)
        given: dict[str, Any] = {}
        for name, value in node.items():
            if reference := self.references.get(f"{key}.{name}"):
                is_typed = takes_reference(target_of(node), name)
                given[name] = reference if is_typed else str(reference)
            elif isinstance(value, dict) and takes_reference(target_of(node), name):
                given[name] = {part: self.references[f"{key}.{name}.{part}"] for part in value}
        return build(node, **given | extra)

    def take(self, key: str) -> Any:
        """Return the plain value of a key or a node, and note that it takes effect."""
        value = settings(OmegaConf.select(self.config, key, throw_on_missing=True))
        self.note(key, value)
        return value

    def note(self, key: str, value: Any) -> None:
        """Note that a key, or each key of a node, takes effect with this value."""
        key = self._as_typed(key)
        if isinstance(value, dict):
            if "_target_" in value:
                self._note_class(key, value)
            for name, item in value.items():
                if name not in ("_target_", "_partial_"):
                    self.note(f"{key}.{name}", item)
        elif reference := self.references.get(key):
            self.settings[key] = reference.asked if reference.is_prerequisite else str(reference)
        elif key != "seed":  # which stands apart, since runs that differ by it form a group
            noted = self.execution if _EXECUTION_KEYS.fullmatch(key) else self.settings
            noted[key] = _normalized(key, value)

    def _note_class(self, key: str, node: dict[str, Any]) -> None:
        target = target_of(node)
        self.classes[key] = node["_target_"]
        self.code[key] = " ".join(filter(None, [target.__name__, code_digest(target)]))
        folder = import_folder(target)
        if folder and folder not in self.import_path:
            self.import_path.append(folder)

    def _as_typed(self, key: str) -> str:
        """Return the key that users set: `model.epochs` for `data.epochs`, a link to it."""
        link = _LINK.fullmatch(str(self._written.get(key)))
        if link is None or key in self._typed or link[1].split(".")[0] == key.split(".")[0]:
            return key
        return link[1]


def takes_reference(target: Any, name: str) -> bool:
    """Say whether a constructor's keyword is annotated as `Reference`."""
    parameter = parameters_of(target).get(name)
    return parameter is not None and bool(re.search(r"\bReference\b", str(parameter.annotation)))


def _normalized(key: str, value: Any) -> Any:
    """Write equal values alike, such as 1 and 1.0, and make the paths of data absolute."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and key.startswith(_DATA_KEYS) and is_path_key(key):
        path = as_path(value)
        if path.exists() or key == "data_dir":
            return str(path.absolute())
        if key == "corpus.path":  # a glob
            return str(Path(glob.escape(str(Path.cwd())), path))
    return value
