"""What every parser does: plan the shards, share them out, and resume."""

import logging
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, as_completed
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from synvec.corpus.base import Corpus
from synvec.corpus.parsers.pipeline import Pipeline, as_conllu, parse_in_batches
from synvec.corpus.parsers.shards import FORMAT_VERSION, Counts, Passage, Plan, ShardFolder
from synvec.disk.files import writing_to
from synvec.disk.store import Store, digest
from synvec.errors import SynvecError, check_flag, check_integer
from synvec.threads import process_pool

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class TreeParser(ABC):
    """A parser's settings. Its models are loaded only when a shard is missing."""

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
        """Return the settings that choose the model, without needing the model to be there."""

    @abstractmethod
    def load(self) -> Pipeline: ...

    def treebank(self, corpus: Corpus, store: Store, threads: int) -> Path:
        """Return the folder of the corpus's shards in the store, after parsing any it lacks."""
        settings = self._settings(corpus, store)
        path = store.root / f"parse-{digest([FORMAT_VERSION, settings])}"
        self._fill(ShardFolder(path), corpus, settings, threads, slice(None))
        return path

    def parse(self, corpus: Corpus, out: Path, threads: int, part: int = 0, parts: int = 1) -> None:
        """Make the missing shards of `out` whose number, divided by `parts`, leaves `part`."""
        check_integer("parts", parts)
        check_integer("part", part, minimum=0)
        if part >= parts:
            raise SynvecError(f"part counts from 0 and must be below parts={parts}; got {part}.")
        folder = ShardFolder(out)
        folder.check_not_foreign()
        settings = self._settings(corpus, Store(folder.work))
        self._fill(folder, corpus, settings, threads, slice(part, None, parts))

    def _settings(self, corpus: Corpus, store: Store) -> dict[str, Any]:
        shaping = {key: getattr(self, key) for key in ("tokenize", "max_length", "shard_words")}
        keys = {f"parser.{key}": value for key, value in (self.model_settings() | shaping).items()}
        source = corpus.source_key(store, of_paragraphs=self.tokenize)
        return {"corpus": source, "parser": type(self).__name__, **keys}

    def _fill(
        self,
        folder: ShardFolder,
        corpus: Corpus,
        settings: dict[str, Any],
        threads: int,
        share: slice,
    ) -> None:
        """Parse the missing shards in this job's share of the folder."""

        def passages() -> Iterator[Passage]:  # lazily, since a resumed parse has its text already
            yield from corpus.paragraphs() if self.tokenize else corpus.sentences(threads)

        count = folder.planned_shards(settings)
        if count is None or folder.missing(count, share):
            pipeline = self.load()  # first, so that missing models are named before any reading
            plan = Plan(settings, pipeline.model_digest, shards=None)
            count = folder.prepare(plan, passages(), self.shard_words)
            todo = folder.missing(count, share)
            log.info("Shards to parse: %d. If this is interrupted, repeat it to go on.", len(todo))
            processes = min(self.workers, threads, len(todo))
            # First take what no other job is working on, and then wait for the rest.
            calls = [(folder, index, wait) for wait in (False, True) for index in todo]
            if processes > 1:
                del pipeline  # each worker loads its own
                done = self._parse_in_processes(calls, processes, threads // processes)
            else:
                done = (self._parse_shard(pipeline, threads, *call) for call in calls)
            with tqdm(desc="Parsing", total=len(todo), unit=" shards", disable=None) as bar:
                for is_new in done:
                    bar.update(is_new)
        self._report(folder, count)

    def _parse_in_processes(self, calls: list[Any], processes: int, threads: int) -> Iterator[bool]:
        try:
            with process_pool(processes) as pool:
                futures = [pool.submit(_parse_in_worker, self, threads, *call) for call in calls]
                for future in as_completed(futures):
                    yield future.result()
        except BrokenExecutor as error:
            raise SynvecError(
                "A parser process died, most likely for lack of memory. Finished shards are kept; "
                "repeat the command with lower parser.workers or parser.batch_words."
            ) from error

    def _parse_shard(
        self, pipeline: Pipeline, threads: int, folder: ShardFolder, index: int, wait: bool
    ) -> bool:
        """Parse a shard unless another job has it, and return whether this call did."""
        lock = FileLock(folder.work / f"{index:06}.lock", timeout=-1 if wait else 0)
        try:
            with writing_to(folder.shard(index)), lock, threadpool_limits(threads):
                is_missing = not folder.shard(index).exists()
                if is_missing:
                    self._write_shard(pipeline, folder, index)
        except Timeout:
            return False
        folder.waiting_text(index).unlink(missing_ok=True)
        return is_missing

    def _write_shard(self, pipeline: Pipeline, folder: ShardFolder, index: int) -> None:
        passages = folder.read_waiting_text(index)
        start = time.perf_counter()
        sentences = pipeline.tokenize(passages) if self.tokenize else passages
        short = [tokens for tokens in sentences if len(tokens) <= self.max_length]
        overlong = [
            " ".join(tokens) + "\n" for tokens in sentences if len(tokens) > self.max_length
        ]
        trees = parse_in_batches(pipeline, short, self.batch_words)
        seconds = time.perf_counter() - start
        counts = Counts(len(trees), sum(map(len, trees)), len(overlong), seconds)
        conllu = "".join(as_conllu(tree, f"{index}-{n}") for n, tree in enumerate(trees, 1))
        folder.write_shard(index, conllu, counts, "".join(overlong))

    def _report(self, folder: ShardFolder, count: int) -> None:
        total = folder.total_counts()
        done = count - len(folder.missing(count))
        if done == count and total.set_aside and not total.sentences:
            raise SynvecError(
                f"Nothing was parsed: every sentence is longer than parser.max_length="
                f"{self.max_length}. Give text with sentence ends, or raise that limit."
            )
        sizes = f"{total.sentences:,} sentences, {total.words:,} words"
        log.info("%d of %d shards are parsed (%s) in %s", done, count, sizes, folder.path)
        if total.set_aside:
            message = "Sentences longer than parser.max_length=%d: %d, set aside in %s/details"
            log.warning(message, self.max_length, total.set_aside, folder.path)


def _parse_in_worker(parser: TreeParser, *arguments: Any) -> bool:
    return parser._parse_shard(_load_once(parser), *arguments)


@cache
def _load_once(parser: TreeParser) -> Pipeline:
    return parser.load()
