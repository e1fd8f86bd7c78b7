"""What a corpus asks of a stage."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from synvec.disk.store import Entry, Store


class Stage(NamedTuple):
    name: str  # of its folder in the store
    settings: Any  # all that shapes its result, as plain data
    build: Callable[[Entry, Path], dict[str, Any]]  # into an empty folder; returns the new facts
    seed: int | None = None  # apart from the settings, since runs that differ by it form a group

    def applied(self, transcript: Entry, store: Store) -> Entry:
        settings = {"parent": transcript.key, "settings": self.settings, "seed": self.seed}
        return store.get(
            self.name, settings, lambda to: transcript.facts | self.build(transcript, to)
        )
