"""What every parser does: plan the shards, share them out, and resume."""

import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import starmap
from pathlib import Path
from typing import Any, Protocol

from tqdm import tqdm

from synvec.corpus.parsers.pipeline import Pipeline, Tokens
from synvec.corpus.parsers.planning import Passage, check_not_foreign, planned_shards, prepare
from synvec.corpus.parsers.processes import call_in_processes
from synvec.corpus.parsers.shards import FORMAT_VERSION, Plan, ShardFolder
from synvec.corpus.parsers.worker import Worker
from synvec.disk.store import Store, digest
from synvec.errors import SynvecError, check_flag, check_integer

log = logging.getLogger(__name__)


class ParserInput(Protocol):
    """What parsing asks of a corpus."""

    def source_key(self, store: Store | None, *, of_paragraphs: bool) -> str: ...

    def sentences(self, threads: int) -> Iterator[Tokens]: ...

    def paragraphs(self) -> Iterator[str]: ...


@dataclass(frozen=True, kw_only=True)
class TreeParser(ABC):
    """Only settings, so it costs nothing to make; models are loaded when a shard is missing."""

    tokenize: bool
    max_length: int
    shard_words: int
    batch_words: int
    workers: int
    device: str

    def __post_init__(self) -> None:
        check_flag("parser.tokenize", self.tokenize)
        for key in ("max_length", "shard_words", "batch_words", "workers"):
            check_integer(f"parser.{key}", getattr(self, key))
        if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", str(self.device)):
            raise SynvecError(
                f"parser.device must be auto, cpu, cuda or cuda:N; got {self.device!r}."
            )

    @abstractmethod
    def model_settings(self) -> dict[str, Any]:
        """The settings that choose the model. They must not need the model to be there."""

    @abstractmethod
    def load(self) -> Pipeline: ...

    def treebank(self, corpus: ParserInput, store: Store, threads: int) -> Path:
        """The folder of the corpus's shards in `store`, parsed now as far as they are missing."""
        settings = self._settings(corpus, store)
        folder = ShardFolder(store.root / f"parse-{digest([FORMAT_VERSION, settings])}")
        self._fill(folder, corpus, settings, threads, part=0, parts=1)
        return folder.path

    def parse(
        self, corpus: ParserInput, out: Path, threads: int, part: int = 0, parts: int = 1
    ) -> None:
        """Make the missing shards of `out` whose number, divided by `parts`, leaves `part`."""
        check_integer("parts", parts)
        check_integer("part", part, minimum=0)
        if part >= parts:
            raise SynvecError(f"part counts from 0 and must be below parts={parts}; got {part}.")
        check_not_foreign(folder := ShardFolder(out))
        self._fill(folder, corpus, self._settings(corpus, Store(folder.work)), threads, part, parts)

    def _settings(self, corpus: ParserInput, store: Store) -> dict[str, Any]:
        shaping = {key: getattr(self, key) for key in ("tokenize", "max_length", "shard_words")}
        own = {f"parser.{key}": value for key, value in (self.model_settings() | shaping).items()}
        key = corpus.source_key(store, of_paragraphs=self.tokenize)
        return {"corpus": key, "parser": type(self).__name__, **own}

    def _fill(
        self,
        folder: ShardFolder,
        corpus: ParserInput,
        settings: dict[str, Any],
        threads: int,
        part: int,
        parts: int,
    ) -> None:
        count = planned_shards(folder, settings)
        if count is None or any(index % parts == part for index in folder.missing(count)):
            worker = Worker(
                folder, self.load, self.tokenize, self.max_length, self.batch_words, threads
            )
            # This loads the models, so that missing ones are named before hours of reading.
            plan = Plan(settings, worker.pipeline.model_digest, shards=None)
            count = prepare(folder, plan, self._passages(corpus, threads), self.shard_words)
            todo = [index for index in folder.missing(count) if index % parts == part]
            processes = min(self.workers, threads, len(todo))
            if processes > 1:
                worker = replace(worker, threads=threads // processes)  # and drops the models
            _work_through(todo, worker, processes)
        self._report(folder, count)

    def _passages(self, corpus: ParserInput, threads: int) -> Iterator[Passage]:
        yield from corpus.paragraphs() if self.tokenize else corpus.sentences(threads)

    def _report(self, folder: ShardFolder, count: int) -> None:
        total, done = folder.total_counts(), count - len(folder.missing(count))
        if done == count and total.set_aside and not total.sentences:
            raise SynvecError(
                f"Nothing was parsed: every sentence is longer than parser.max_length="
                f"{self.max_length}. Give text with sentence ends, or raise that limit."
            )
        sizes = f"{total.sentences:,} sentences, {total.words:,} words"
        log.info("%d of %d shards are parsed (%s) in %s", done, count, sizes, folder.path)
        if total.set_aside:
            message = "Sentences longer than parser.max_length=%d: %d, set aside in %s"
            log.warning(message, self.max_length, total.set_aside, folder.details)


def _work_through(todo: list[int], worker: Worker, processes: int) -> None:
    log.info("Shards to parse: %d. If this is interrupted, repeat it to go on.", len(todo))
    # First take what no other job is working on, then wait for the rest.
    calls = [(index, wait) for wait in (False, True) for index in todo]
    done = call_in_processes(worker, calls, processes) if processes > 1 else starmap(worker, calls)
    left = set(todo)
    with tqdm(desc="Parsing", total=len(todo), unit=" shards", disable=None) as bar:
        for index in done:
            if index in left:
                left.remove(index)
                bar.update()
