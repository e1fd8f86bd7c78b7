"""Cutting a corpus into shards once, so that no job and no rerun has to read it again."""

import gzip
import json
import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from filelock import FileLock
from tqdm import tqdm

from synvec.corpus.parsers.pipeline import Tokens
from synvec.corpus.parsers.shards import PLAN, Plan, ShardFolder
from synvec.disk.files import replacing, writing_to
from synvec.disk.text import open_binary
from synvec.errors import SynvecError

log = logging.getLogger(__name__)

Passage = Tokens | str  # a raw paragraph, if the parser is to tokenize

_BYTES_A_WORD = 6


def planned_shards(folder: ShardFolder, settings: dict[str, Any]) -> int | None:
    """How many shards the folder is to hold, if that is known. Refuses another's folder."""
    check_not_foreign(folder)
    plan = folder.read_plan() if folder.has_plan() else None
    if plan is None or plan.shards is None:
        return None  # nothing was parsed yet, so anyone may start afresh
    if plan.settings != settings:
        differing = [key for key in settings if settings[key] != plan.settings.get(key)]
        raise _begun_otherwise(folder, f"another {', '.join(differing)}")
    return plan.shards


def prepare(folder: ShardFolder, plan: Plan, passages: Iterable[Passage], shard_words: int) -> int:
    """See that each missing shard has its text waiting, and give the number of shards."""
    with writing_to(folder.path):
        folder.work.mkdir(parents=True, exist_ok=True)
        if planned_shards(folder, plan.settings) is None:
            log.info("Cutting the corpus into shards, or waiting for a job that does")
        with FileLock(folder.work / "plan.lock"):
            count = planned_shards(folder, plan.settings)
            if count is None:
                return _begin(folder, plan, _cut(passages, shard_words))
            if folder.read_plan().model_digest != plan.model_digest:
                raise _begun_otherwise(folder, "other model files")
            if any(_is_lost(folder, index) for index in range(count)):
                _write_waiting_text(folder, _cut(passages, shard_words))
            return count


def read_waiting_text(folder: ShardFolder, index: int) -> list[Any]:
    with open_binary(folder.waiting_text(index)) as stream:
        return json.load(stream)


def _begin(folder: ShardFolder, plan: Plan, shards: Iterable[list[Passage]]) -> int:
    folder.write_plan(plan)
    for stale in folder.work.glob("*.json.gz*"):  # with drafts, of a job that was killed
        stale.unlink()
    count = _write_waiting_text(folder, shards)
    if count == 0:
        raise SynvecError("The corpus holds no text to parse. Check corpus.path.")
    folder.write_plan(replace(plan, shards=count))
    return count


def _write_waiting_text(folder: ShardFolder, shards: Iterable[list[Passage]]) -> int:
    count = 0
    for index, passages in enumerate(tqdm(shards, "Reading", unit=" shards", disable=None)):
        count += 1
        if _is_lost(folder, index):
            with replacing(folder.waiting_text(index)) as draft:
                draft.write_bytes(gzip.compress(json.dumps(passages).encode(), 1))
    return count


def _cut(passages: Iterable[Passage], shard_words: int) -> Iterator[list[Passage]]:
    shard: list[Passage] = []
    words = 0
    for passage in filter(None, passages):
        shard.append(passage)
        words += _count_words(passage)
        if words >= shard_words:
            yield shard
            shard, words = [], 0
    if shard:
        yield shard


def _count_words(passage: Passage) -> int:
    """A guess for raw text, which in some scripts has no spaces to count."""
    return len(passage.encode()) // _BYTES_A_WORD + 1 if isinstance(passage, str) else len(passage)


def _is_lost(folder: ShardFolder, index: int) -> bool:
    # In this order: a worker makes the shard first, and then deletes its text.
    return not folder.waiting_text(index).exists() and not folder.shard(index).exists()


def check_not_foreign(folder: ShardFolder) -> None:
    with writing_to(folder.path):
        names = [path.name for path in folder.path.iterdir()] if folder.path.exists() else []
    if any(not name.startswith(".") for name in names) and not folder.has_plan():
        raise SynvecError(f"{folder.path} holds other files, and no {PLAN}. Choose a new folder.")


def _begun_otherwise(folder: ShardFolder, difference: str) -> SynvecError:
    return SynvecError(
        f"The parse in {folder.path} was begun with {difference} (see its {PLAN}). Go on with "
        "those, or choose a new folder, or delete this one to start again."
    )
