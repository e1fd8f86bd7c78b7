"""A training job's parts, and the run directory that a record belongs in."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from synvec.corpus.base import Corpus
from synvec.corpus.parsers.base import TreeParser
from synvec.disk.store import Store
from synvec.errors import SynvecError
from synvec.runs.directory import Run
from synvec.runs.finding import stored_records
from synvec.runs.record import Record
from synvec.sources.base import VectorSource
from synvec.training.cluster import Cluster
from synvec.vectors.word_vectors import WordVectors


@dataclass(kw_only=True)
class Job:
    """All its settings are checked, and no data is touched before `read_corpus`."""

    corpus: Corpus
    parser: TreeParser | None
    source: VectorSource
    finish: Callable[[WordVectors], WordVectors]
    cluster: Cluster
    record: Record  # without what the corpus decides, until it is read
    config: dict[str, Any]
    store: Store
    runs: Path
    threads: int
    teachers: dict[str, Any]  # of the runs that it starts from

    def read_corpus(self) -> None:
        """Encode the corpus, which completes the record."""
        self.encoded = self.corpus.prepare(
            self.store, needs=self.source.needs, parser=self.parser, threads=self.threads
        )
        settings = dict(self.record.settings)
        for name, value in self.source.settle(self.encoded).items():
            settings |= dict.fromkeys({f"model.{name}", f"data.{name}"} & settings.keys(), value)
        inputs = self.record.inputs | self.encoded.digests
        self.record = replace(self.record, settings=settings, inputs=inputs)

    def prepare_source(self) -> None:
        self.source.prepare(self.encoded, self.store, self.threads)


def run_of(record: Record, runs: Path) -> Run:
    """The stored run with this identity and seed, whatever its folder is called, or a new one."""
    if (named := Run(runs / record.name)).has_vectors:
        return named
    wanted = record.identity, record.seed
    twins = {run: own for run, own in stored_records(runs) if (own.identity, own.seed) == wanted}
    if same := [run for run, own in twins.items() if own.processes == record.processes]:
        return max(same, key=lambda run: run.has_vectors)
    for run, own in twins.items():
        if run.checkpoint.exists() and not run.has_vectors:
            raise SynvecError(
                f"{run.path} is this run, begun on {own.processes} process(es); now there are "
                f"{record.processes}, which would split the data differently. Use the same "
                "trainer.devices and trainer.num_nodes, or delete it to start again."
            )
    return named
