"""Parsing one shard."""

import gzip
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from filelock import FileLock, Timeout
from threadpoolctl import threadpool_limits

from synvec.corpus.parsers.pipeline import Pipeline, Tokens, Tree, as_conllu
from synvec.corpus.parsers.planning import read_waiting_text
from synvec.corpus.parsers.shards import Counts, ShardFolder
from synvec.disk.files import replacing, writing_to


@dataclass(frozen=True)
class Worker:
    folder: ShardFolder
    load: Callable[[], Pipeline]
    tokenize: bool
    max_length: int
    batch_words: int
    threads: int

    @cached_property
    def pipeline(self) -> Pipeline:
        return self.load()

    def __call__(self, index: int, wait: bool) -> int | None:
        """Give `index` once that shard is done, or None if another job has it and not `wait`."""
        shard, lock = self.folder.shard(index), self.folder.lock(index)
        if shard.exists():
            return index
        try:
            with writing_to(shard), FileLock(lock, timeout=-1 if wait else 0):
                if not shard.exists():
                    self._parse_shard(index)
        except Timeout:
            return None
        self.folder.waiting_text(index).unlink(missing_ok=True)
        return index

    def _parse_shard(self, index: int) -> None:
        pipeline, passages = self.pipeline, read_waiting_text(self.folder, index)
        start = time.perf_counter()
        with threadpool_limits(self.threads):
            sentences = pipeline.tokenize(passages) if self.tokenize else passages
            trees = self._parse([s for s in sentences if len(s) <= self.max_length])
        overlong = [s for s in sentences if len(s) > self.max_length]
        counts = Counts(
            len(trees), sum(map(len, trees)), len(overlong), time.perf_counter() - start
        )
        self._write_set_aside(index, overlong)
        self.folder.write_counts(index, counts)
        self._write_trees(index, trees)  # last, since it marks the shard as done

    def _parse(self, sentences: list[Tokens]) -> list[Tree]:
        trees: dict[int, Tree] = {}
        for batch in batches_by_length([len(s) for s in sentences], self.batch_words):
            parsed = self.pipeline.parse([sentences[place] for place in batch])
            trees.update(zip(batch, parsed, strict=True))
        return [trees[place] for place in range(len(sentences))]

    def _write_set_aside(self, index: int, sentences: list[Tokens]) -> None:
        if sentences:
            with replacing(self.folder.set_aside(index)) as draft:
                draft.write_text("".join(f"{' '.join(s)}\n" for s in sentences), "utf-8")

    def _write_trees(self, index: int, trees: list[Tree]) -> None:
        text = "".join(as_conllu(tree, f"{index}-{n}") for n, tree in enumerate(trees, 1))
        with replacing(self.folder.shard(index)) as draft:
            # No date in the archive: prepared data is shared by content.
            draft.write_bytes(gzip.compress(text.encode(), 6, mtime=0))


def batches_by_length(lengths: list[int], batch_words: int) -> Iterator[list[int]]:
    """Places of sentences of like length, at most `batch_words` with padding, or a single one."""
    batch: list[int] = []
    for place in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[place] > batch_words:
            yield batch
            batch = []
        batch.append(place)
    if batch:
        yield batch
