"""Building parts from a config while noting what each one really receives."""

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
from synvec.runs.record import Flat
from synvec.vectors.reference import Reference

# These change how a job is run, and not what it is meant to compute.
_EXECUTION = re.compile(
    r"threads|memory_gb|data_dir|checkpoint_seconds|model\.auto_epochs"
    r"|optimizer\.(in_flight|private_rows)|trainer\.(devices|num_nodes|enable_progress_bar)"
)
_LINK = re.compile(r"\$\{([\w.]+)\}")
_FOUND_BY_CONTENT = ("corpus.", "parser.", "task.", "data_dir")


class Recorder:
    """A key that no part receives is never noted, so it names no run and shows in no table."""

    def __init__(
        self, config: DictConfig, invocation: Invocation, references: Mapping[str, Reference]
    ) -> None:
        self._config, self._references = config, references
        self._written = flattened(OmegaConf.to_container(config))
        self._typed = set(map(key_of, invocation.overrides))
        self.settings: Flat = {}
        self.execution: Flat = {}
        self.inputs: dict[str, str] = {}
        self.code: dict[str, str] = {}
        self.classes: dict[str, str] = {}
        self.import_path: list[str] = []

    def build(self, key: str, **extra: Any) -> Any:
        node, given = self.take(key), dict[str, Any]()
        for name, value in node.items():
            if reference := self._references.get(f"{key}.{name}"):
                is_typed = takes_reference(target_of(node), name)
                given[name] = reference if is_typed else str(reference)
            elif isinstance(value, dict) and takes_reference(target_of(node), name):
                given[name] = {part: self._references[f"{key}.{name}.{part}"] for part in value}
        return build(node, **given | extra)

    def take(self, key: str) -> Any:
        """The plain value of a key or a node, which is hereby said to take effect."""
        value = settings(OmegaConf.select(self._config, key, throw_on_missing=True))
        self.note(key, value)
        return value

    def note(self, key: str, value: Any) -> None:
        key = self._as_typed(key)
        if isinstance(value, dict):
            if "_target_" in value:
                self._note_class(key, value)
            for name in [name for name in value if name not in ("_target_", "_partial_")]:
                self.note(f"{key}.{name}", value[name])
        elif reference := self._references.get(key):
            self.settings[key] = reference.asked if reference.method else str(reference)
        elif key != "seed":  # which stands apart, since runs that differ by it form a group
            noted = self.execution if _EXECUTION.fullmatch(key) else self.settings
            noted[key] = _normalized(key, value)

    def _note_class(self, key: str, node: dict[str, Any]) -> None:
        target = target_of(node)
        self.classes[key] = node["_target_"]
        self.code[key] = " ".join(filter(None, [target.__name__, code_digest(target)]))
        if (folder := import_folder(target)) and folder not in self.import_path:
            self.import_path.append(folder)

    def _as_typed(self, key: str) -> str:
        """A key such as `data.epochs` only passes on another node's, which is what users set."""
        link = _LINK.fullmatch(str(self._written.get(key)))
        if link is None or key in self._typed or link[1].split(".")[0] == key.split(".")[0]:
            return key
        return link[1]


def takes_reference(target: Any, name: str) -> bool:
    parameter = parameters_of(target).get(name)
    return parameter is not None and bool(re.search(r"\bReference\b", str(parameter.annotation)))


def _normalized(key: str, value: Any) -> Any:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and key.startswith(_FOUND_BY_CONTENT) and is_path_key(key):
        path = Path(value).expanduser()
        if path.exists() or key == "data_dir":
            return str(path.absolute())
        if key == "corpus.path":  # a glob
            return str(Path(glob.escape(str(Path.cwd())), path))
    return value
