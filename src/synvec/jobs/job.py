"""A job's parts, and the run directory that its record belongs in."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from synvec import migration
from synvec.corpus.base import Corpus
from synvec.corpus.encoded import EncodedCorpus
from synvec.corpus.parsers.base import TreeParser
from synvec.disk.store import Store
from synvec.errors import SynvecError
from synvec.runs.directory import Run
from synvec.runs.finding import stored_records
from synvec.runs.record import Record
from synvec.sources.base import VectorSource
from synvec.tasks.held_out import seen_text
from synvec.training.cluster import Cluster
from synvec.vectors.provenance import Provenance
from synvec.vectors.reference import Reference
from synvec.vectors.word_vectors import WordVectors

log = logging.getLogger(__name__)


@dataclass(kw_only=True)
class Job:
    """The parts that make one run. All settings are checked, and the corpus is not yet read."""

    source: VectorSource
    references: dict[str, Reference]  # the runs and files that the model's keys name
    corpus: Corpus | None  # `evaluate` and `combine` have none
    parser: TreeParser | None
    postprocess: Callable[[WordVectors], WordVectors]
    cluster: Cluster
    record: Record  # `read_corpus` completes it
    config: dict[str, Any]
    store: Store
    runs: Path
    threads: int

    @cached_property
    def encoded(self) -> EncodedCorpus:
        assert self.corpus is not None
        initial = self.references.get("model.init_from")
        return self.corpus.prepare(
            self.store,
            needs=self.source.needs or "words",
            parser=self.parser,
            threads=self.threads,
            inherited_phrases=initial.vectors.normalization.phrases if initial else (),
        )

    @cached_property
    def provenance(self) -> Provenance:
        """Return all that the job's vectors will have seen."""
        seen = self.source.provenance
        for reference in self.references.values():
            seen |= reference.vectors.provenance
        if self.corpus is not None and self.source.needs is not None:
            text = seen_text(self.corpus, self.parser, self.store, self.threads)
            seen |= Provenance(texts=frozenset([text]))
        return seen

    def read_corpus(self) -> None:
        """Encode the corpus if the source needs it, and add what it decides to the record."""
        if self.source.needs is None:
            return
        settings = dict(self.record.settings)
        for name, value in self.source.resolve_settings(self.encoded).items():
            for key in settings.keys() & {f"model.{name}", f"data.{name}"}:
                settings[key] = value
        inputs = self.record.inputs | self.encoded.digests
        self.record = replace(self.record, settings=settings, inputs=inputs)

    def prepare_source(self) -> None:
        """Do the work that may still show a mistake, before a run directory is made."""
        if self.source.needs is None:
            self.source.word_vectors()
        else:
            self.source.prepare(self.encoded, self.store, self.threads)


def run_of(record: Record, runs: Path) -> Run:
    """Return the stored run with this identity and seed, whatever its name, or else a new one."""
    named = Run(runs / record.name)
    if named.has_vectors:
        return named
    records = dict(stored_records(runs))
    twins = {
        run: stored
        for run, stored in records.items()
        if stored.identity == record.identity and stored.seed == record.seed
    }
    same = [run for run, stored in twins.items() if stored.processes == record.processes]
    if same:
        return max(same, key=lambda run: run.has_vectors)
    for run, stored in twins.items():
        if run.checkpoint.exists() and not run.has_vectors:
            raise SynvecError(
                f"{run.path} is this run, begun on {stored.processes} process(es); now there are "
                f"{record.processes}, which would split the data differently. Use the same "
                "trainer.devices and trainer.num_nodes, or delete it to start again."
            )
    for run, stored in records.items():
        if migration.may_be_same_run(stored, record):
            log.info(
                f"{run.path.name} is from a release that recorded too little to tell whether it is "
                "this run. It stays as it is, and this command trains anew."
            )
            break
    return named
