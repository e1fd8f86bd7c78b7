"""What a run is. Its name, its row in a table and the command that repeats it come from here."""

import re
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Self

from synvec.disk.store import digest

Flat = dict[str, Any]  # by dotted key
_IN_CORPUS_DIGEST = ("corpus", "parser")


@dataclass(frozen=True, kw_only=True)
class Record:
    """Keys are those that the user types, and paths are absolute."""

    command: str
    labels: dict[str, str | None]  # short names of the main choices; None if one plays no part
    settings: Flat  # all that took effect on the vectors
    inputs: dict[str, str]  # digests of the corpus and of the files that settings name
    code: dict[str, str] = field(default_factory=dict)  # a class's name, and a digest if a user's
    seed: int | None = None
    processes: int = 1
    execution: Flat = field(default_factory=dict)  # how the work was done, which makes no new run

    # What makes the run again.
    overrides: list[str] = field(default_factory=list)  # as typed, but with `best:` resolved
    starts: dict[str, Any] = field(default_factory=dict)  # the runs that it builds on, as typed
    choices: dict[str, str] = field(default_factory=dict)  # of config groups
    classes: dict[str, str] = field(default_factory=dict)  # each `_target_`; never imported
    config_folders: list[str] = field(default_factory=list)
    import_path: list[str] = field(default_factory=list)

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> Self:
        return cls(**{each.name: content[each.name] for each in fields(cls)})

    @cached_property
    def identity(self) -> str:
        """Digest the method and the inputs. No file's name or class's module enters it."""
        method = {k: x for k, x in self.settings.items() if _is_method(k) and k not in self.inputs}
        code = sorted(name for key, name in self.code.items() if _is_method(key))
        return digest([self.model, method, code, self.inputs])

    @property
    def has_corpus(self) -> bool:
        return "corpus" in self.inputs

    @property
    def model(self) -> str | None:
        """Return the model's name or, for an evaluation, the name of what was scored."""
        return self.labels.get("model") or self.labels.get("vectors")

    @property
    def group(self) -> str:
        """Return the name that is shared by the runs that differ only by seed."""
        stem = "-".join(str(label) for label in self.labels.values() if label is not None)
        stem = re.sub(r"[^\w.+-]+", "_", stem).encode()[:120].decode(errors="ignore")
        return f"{stem}-{self.identity[:10]}"

    @property
    def name(self) -> str:
        name = self.group if self.seed is None else f"{self.group}-seed{self.seed}"
        return f"{name}-x{self.processes}" if self.processes > 1 else name

    @property
    def columns(self) -> Flat:
        """Return the run's columns in a table: main choices, settings and versions of code."""
        main = {key: self.labels.get(key) for key in ("context", "representation", "corpus")}
        main = {"model": self.model, **main, "optimizer": self.choices.get("optimizer")}
        versions = {
            f"{key}.class": name
            for key, name in self.code.items()
            if " " in name or key.startswith("callbacks.")
        }
        chosen = {key: name for key, name in main.items() if name is not None}
        return chosen | self.settings | versions | {"processes": self.processes}


def _is_method(key: str) -> bool:
    return key.partition(".")[0] not in _IN_CORPUS_DIGEST
