"""The folder of a parse. The corpus is cut into shards once, so no job has to read it again."""

import gzip
import json
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock
from tqdm import tqdm

from synvec.corpus.tokenize.passages import in_groups
from synvec.disk.files import read_json, replacing, write_json, writing_to
from synvec.disk.text import open_binary
from synvec.errors import SynvecError

FORMAT_VERSION = 1
PLAN = "parse.json"
_BYTES_A_WORD = 6  # of raw text, which in some scripts has no spaces to count

Passage = list[str] | str  # a sentence's tokens, or a raw paragraph if the parser is to tokenise

log = logging.getLogger(__name__)


class Plan(NamedTuple):
    settings: dict[str, Any]  # the corpus's key, and whatever of the parser shapes the trees
    model_digest: str
    shards: int | None  # not known until the whole corpus has been read


class Counts(NamedTuple):
    sentences: int = 0
    words: int = 0
    set_aside: int = 0  # sentences
    seconds: float = 0.0


@dataclass(frozen=True)
class ShardFolder:
    """Each file appears whole or not at all, so a shard that exists is done."""

    path: Path

    @property
    def work(self) -> Path:
        """Return the folder of locks, and of the text that waits to be parsed."""
        return self.path / ".work"

    def shard(self, index: int) -> Path:
        return self.path / f"{index:06}.conllu.gz"

    def waiting_text(self, index: int) -> Path:
        return self.work / f"{index:06}.json.gz"

    def missing(self, count: int, share: slice = slice(None)) -> list[int]:
        return [index for index in range(count)[share] if not self.shard(index).exists()]

    def total_counts(self) -> Counts:
        records = [_read_record(Counts, path) for path in self.path.glob("details/[0-9]*.json")]
        return Counts(*map(sum, zip(*records, strict=True)))

    def check_not_foreign(self) -> None:
        with writing_to(self.path):
            names = [path.name for path in self.path.iterdir()] if self.path.exists() else []
        if PLAN not in names and any(not name.startswith(".") for name in names):
            raise SynvecError(f"{self.path} holds other files, and no {PLAN}. Choose a new folder.")

    def planned_shards(self, settings: dict[str, Any]) -> int | None:
        """Return the number of shards if it is known. Refuse the folder of another parse."""
        plan = _read_record(Plan, self.path / PLAN) if (self.path / PLAN).is_file() else None
        if plan is None or plan.shards is None:
            return None  # nothing was parsed yet, so anyone may start afresh
        if plan.settings != settings:
            differing = [key for key in settings if settings[key] != plan.settings.get(key)]
            raise self._begun_otherwise(f"another {', '.join(differing)}")
        return plan.shards

    def prepare(self, plan: Plan, passages: Iterable[Passage], shard_words: int) -> int:
        """See that each missing shard has its text waiting, and return the number of shards."""
        log.info("Preparing the shards, or waiting for a job that does")
        with writing_to(self.path), FileLock(self.work / "plan.lock"):
            count = self.planned_shards(plan.settings)
            if count is None:
                write_record(self.path / PLAN, plan)
                for stale in self.work.glob("*.json.gz*"):  # of a job that was killed
                    stale.unlink()
            elif _read_record(Plan, self.path / PLAN).model_digest != plan.model_digest:
                raise self._begun_otherwise("other model files")
            elif not any(map(self._lacks_text, range(count))):
                return count
            shards = in_groups(filter(None, passages), shard_words, _count_words)
            n_shards = self._write_waiting_texts(shards)
            if n_shards == 0:
                raise SynvecError("The corpus holds no text to parse. Check corpus.path.")
            if count is None:
                write_record(self.path / PLAN, plan._replace(shards=n_shards))
            return count or n_shards

    def read_waiting_text(self, index: int) -> list[Any]:
        with open_binary(self.waiting_text(index)) as stream:
            return json.load(stream)

    def write_shard(self, index: int, conllu: str, counts: Counts, set_aside: str) -> None:
        write_record(self.path / f"details/{index:06}.json", counts)
        if set_aside:
            with replacing(self.path / f"details/{index:06}.set-aside.txt") as draft:
                draft.write_text(set_aside, "utf-8")
        _write_gzip(self.shard(index), conllu, level=6)  # last, since it marks the shard as done

    def _write_waiting_texts(self, shards: Iterable[list[Passage]]) -> int:
        count = 0
        for passages in tqdm(shards, "Reading", unit=" shards", disable=None):
            if self._lacks_text(count):
                _write_gzip(self.waiting_text(count), json.dumps(passages), level=1)
            count += 1
        return count

    def _lacks_text(self, index: int) -> bool:
        # In this order, since a worker makes the shard first and then deletes its text.
        return not self.waiting_text(index).exists() and not self.shard(index).exists()

    def _begun_otherwise(self, difference: str) -> SynvecError:
        return SynvecError(
            f"The parse in {self.path} was begun with {difference} (see its {PLAN}). Go on with "
            "those, or choose a new folder, or delete this one to start again."
        )


def finished_shards(path: Path) -> list[Path]:
    """Return every shard of a parse, in the corpus's order. An unfinished parse is an error."""
    folder = ShardFolder(path)
    count = _read_record(Plan, path / PLAN).shards
    if count is None or folder.missing(count):
        state = "all" if count is None else f"{len(folder.missing(count)):,} of {count:,}"
        raise SynvecError(
            f"The parse in {path} is unfinished: {state} shards are missing. Repeat its "
            "`synvec parse` command, which does only those."
        )
    return [folder.shard(index) for index in range(count)]


def write_record(path: Path, record: Plan | Counts) -> None:
    write_json(path, {"format_version": FORMAT_VERSION, **record._asdict()})


def _read_record(kind: type[Plan | Counts], path: Path) -> Any:
    content = read_json(path, FORMAT_VERSION)
    try:
        return kind._make(content[name] for name in kind._fields)
    except KeyError as error:
        raise SynvecError(f"{path} is damaged: it lacks {error}. Parse anew.") from error


def _write_gzip(path: Path, text: str, level: int) -> None:
    with replacing(path) as draft:
        # The archive has no date, since prepared data is found by its content.
        draft.write_bytes(gzip.compress(text.encode(), level, mtime=0))


def _count_words(passage: Passage) -> int:
    return len(passage.encode()) // _BYTES_A_WORD + 1 if isinstance(passage, str) else len(passage)
