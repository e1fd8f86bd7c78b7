"""What every task shares: finding its data, looking up its words, and making its result."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from pytorch_lightning import LightningModule
from pytorch_lightning.loggers import Logger

from synvec.disk.code_digest import code_digest
from synvec.disk.files import as_path
from synvec.disk.store import digest
from synvec.errors import SynvecError, check_choice
from synvec.tasks.datasets.catalogue import Dataset, dataset_named
from synvec.tasks.datasets.data_files import Encoding
from synvec.tasks.datasets.download import obtain
from synvec.tasks.quiet import isolated
from synvec.tasks.result import Result, Scores, scalars
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN


class Task(LightningModule, ABC):
    """Scores vectors on the catalogue's `dataset` or, if given, on the user's data at `path`.

    Call `run`, or `bind` the vectors and give the task to `Trainer.test`.
    """

    metric: str
    recipe: ClassVar[str] = "semantic"  # the experiment from which `tune` starts for this task
    version: ClassVar[int] = 1  # raise it with any change of code that changes a score
    trained_rows: int | None = None  # while scoring: any later rows of the vectors are composed
    device_index: int = 0  # while scoring: which of the accelerator's devices to use

    def __init__(
        self,
        *,
        name: str = "<name>",
        dataset: str | None = None,
        path: str | None = None,
        encoding: str | None = None,
        data_dir: str = ".",
    ) -> None:
        super().__init__()
        self.key = f"task.{name}"
        self.dataset = dataset_named(dataset) if dataset is not None and path is None else None
        self.path = None if path is None else as_path(path)
        self.encoding = Encoding(encoding, f"{self.key}.encoding")
        self.data_dir = as_path(data_dir)
        self._logged_as = type(self).__name__.lower() if name == "<name>" else name
        self._bound: tuple[WordVectors, Collection[str] | None] | None = None
        self._dataset_digest: str | None = None
        self._data_notes: list[str] = []

    @abstractmethod
    def read(self, path: Path) -> list[str]:
        """Load the data, and return notes on whatever the reader had to guess."""

    @abstractmethod
    def contents(self) -> list[Any]:
        """Return the loaded items as plain data, one entry for each."""

    @abstractmethod
    def protocol(self) -> dict[str, Any]:
        """Return every setting that changes the score."""

    @abstractmethod
    def coverage(self, vectors: WordVectors) -> tuple[int, int]:
        """Return how many test items the vectors cover, and how many there are."""

    @abstractmethod
    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        """Score vectors that cover at least one item."""

    def needed_words(self) -> Iterable[str]:
        """Return the words that the task looks up, so that subwords can compose unknown ones."""
        return ()

    def attach(self, load_model: Callable[[], Any]) -> None:
        """Take the model behind the vectors, if the task needs it. `load_model` may give None."""

    def locate(self) -> Path:
        """Return the file or folder of the data, and download it if need be."""
        if self.dataset is not None:
            return obtain(self.dataset, self.data_dir)
        if self.path is None:
            raise SynvecError(f"This task needs your data. Add {self.key}.path=FILE.")
        if not self.path.exists():
            raise SynvecError(f"{self.path} does not exist. Check {self.key}.path.")
        return self.path

    def prepare(self) -> None:
        """Find and read the data, so that any fault in it shows before training starts."""
        if self._dataset_digest is None:
            guesses = self.read(self.locate())
            contents = self.contents()
            self._data_notes = (
                guesses if self.dataset is None else _note_size(self.dataset, contents)
            )
            self._dataset_digest = digest(contents)

    def fingerprint(self) -> dict[str, str]:
        """Return digests of the data and the protocol. Results that share them can be compared."""
        self.prepare()
        settings = {key: value for key, value in self.protocol().items() if key != "seed"}
        protocol = digest([type(self).__name__, code_digest(type(self)) or self.version, settings])
        return {"dataset_digest": str(self._dataset_digest), "protocol_digest": protocol}

    def run(
        self,
        vectors: WordVectors,
        shared: Collection[str] | None = None,
        accelerator: str = "cpu",
        *,
        loggers: Iterable[Logger] = (),
        device: int = 0,
        step: int | None = None,
    ) -> Result:
        """Score the vectors, as if they knew only the `shared` words where those are given.

        The `loggers` get the scores, at `step`, and stay open: they may belong to a running fit.
        """
        self.device_index = device
        with isolated():
            result = self._result(vectors, shared, accelerator)
        for logger in loggers:
            logger.log_metrics(scalars(self._logged_as, vars(result)), step)
            logger.save()
        return result

    def bind(self, vectors: WordVectors, shared: Collection[str] | None = None) -> Self:
        """Set the vectors that `Trainer.test` will score."""
        self._bound = vectors, shared
        return self

    def test_dataloader(self) -> range:
        """Return a single step, since an interval or a correlation needs all the items at once."""
        return range(1)

    def test_step(self, _: int) -> None:
        if self._bound is None:
            raise SynvecError(f"{self.key} has no vectors to score. Call its bind(vectors) first.")
        self.result = self.run(*self._bound, self.device.type, device=self.device.index or 0)
        self.log_dict(scalars(self._logged_as, vars(self.result)), batch_size=1, sync_dist=True)

    def _result(
        self, vectors: WordVectors, shared: Collection[str] | None, accelerator: str
    ) -> Result:
        fingerprint: dict[str, Any] = self.fingerprint()
        trained = vectors if shared is None else restricted(vectors, shared)
        scored = self._with_composed_words(trained)
        self.trained_rows = None if scored is trained else len(trained)
        covered, total = self.coverage(scored)
        if covered:
            scores = self.score(scored, accelerator)
        else:
            scores = Scores(notes=["No score: the vectors cover none of the items."])
        may_compose = scored is not trained or trained.subwords  # as `embed` does by itself
        notes = self._data_notes + scores.notes
        metrics = dict(scores.metrics)
        if shared is not None:
            metrics["own_covered"] = self._covered_by_words(vectors)
            notes.append(
                f"Scored on {len(scored):,} shared words; alone, the vectors cover "
                f"{metrics['own_covered']:,} of {total:,}."
            )
        return Result(
            **vars(replace(scores, notes=notes, metrics=metrics)),
            **fingerprint,
            metric=self.metric,
            covered=covered,
            composed=covered - self._covered_by_words(trained) if may_compose else 0,
            total=total,
            protocol=self.protocol(),
            shared_digest=None if shared is None else digest(sorted(scored.words)),
        )

    def _covered_by_words(self, vectors: WordVectors) -> int:
        """Return how many items the vocabulary covers without the help of subwords."""
        return self.coverage(replace(vectors, subwords=None))[0]

    def _with_composed_words(self, vectors: WordVectors) -> WordVectors:
        """Add a row from subwords for each unknown word, or return the same object if none is."""
        words = list(set(self.needed_words()))
        unknown = list(compress(words, rows_of(vectors, words) == UNKNOWN))
        return vectors.extended(unknown) if unknown else vectors


class SplitTask(Task):
    """A task that scores all of its items, or only those of the dev or the test split."""

    def __init__(self, *, split: str = "all", **source: Any) -> None:
        super().__init__(**source)
        check_choice(f"{self.key}.split", split, ("all", "dev", "test"))
        self.split = split

    def protocol(self) -> dict[str, Any]:
        """Return the split. Stored results on all items have none."""
        return {} if self.split == "all" else {"split": self.split}


def rows_of(vectors: WordVectors, words: Iterable[str]) -> np.ndarray:
    """Return each word's row, or else the row of its lower case, or else `UNKNOWN`."""
    lowered = replace(vectors.normalization, lowercase=True, digits=None)  # by their language

    @cache
    def row(word: str) -> int:
        found = vectors.id(word)
        return vectors.id(lowered(word)) if found == UNKNOWN else found

    return np.fromiter(map(row, words), np.int64)


def restricted(vectors: WordVectors, words: Collection[str]) -> WordVectors:
    """Return only the vectors of `words`, in their present order and without subwords."""
    wanted = set(words)
    rows = np.flatnonzero([word in wanted for word in vectors.words])
    return WordVectors(vectors.vocabulary.select(rows), vectors.matrix[rows], vectors.normalization)


def _note_size(dataset: Dataset, items: list[Any]) -> list[str]:
    """Warn if a copy of a public data set does not have the published number of items."""
    if dataset.size is None or dataset.size == len(items):
        return []
    kind = "a subset" if len(items) < dataset.size else "another version"
    return [
        f"This copy of {dataset.title} is {kind}, with {len(items):,} items for the published "
        f"{dataset.size:,}; its score is not comparable with published ones."
    ]
