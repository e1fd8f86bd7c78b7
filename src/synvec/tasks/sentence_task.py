"""What the taggers and the parser share: sentences in three splits, of which one is scored."""

from pathlib import Path
from typing import Any, ClassVar

from synvec.errors import SynvecError, check_choice
from synvec.tasks.base import Task, rows_of
from synvec.tasks.datasets.columns import check_column
from synvec.tasks.datasets.splits import Sections, SplitReader, with_dev
from synvec.tasks.datasets.treebanks import Sentence
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import UNKNOWN


class SentenceTask(Task):
    """Learns from annotated training sentences, and is scored on the test or the dev split."""

    recipe = "syntactic"
    needs_trees: ClassVar[bool] = False
    needs_dev: ClassVar[bool] = False

    def __init__(
        self,
        *,
        column: str | int | None,
        sections: Sections | None,
        split: str,
        **source: Any,
    ) -> None:
        super().__init__(**source)
        check_choice(f"{self.key}.split", split, ("test", "dev"))
        check_column(f"{self.key}.column", column)
        _check_sections(f"{self.key}.sections", sections)
        self.split = split
        self.reader = SplitReader(self.encoding, column, self.needs_trees, sections, self.key)

    @property
    def scored(self) -> list[Sentence]:
        return self.splits[self.split]

    def read(self, path: Path) -> list[str]:
        self.splits, notes = self.reader.read(path)
        if self.needs_dev or self.split == "dev":
            self.splits, dev_notes = with_dev(self.splits)
            notes += dev_notes
        return notes

    def contents(self) -> list[Any]:
        return [(name, sentence) for name, split in self.splits.items() for sentence in split]

    def protocol(self) -> dict[str, Any]:
        return {"split": self.split, "column": self.reader.column}

    def needed_words(self) -> list[str]:
        return [word for split in self.splits.values() for word in words_of(split)]

    def coverage(self, vectors: WordVectors) -> tuple[int, int]:
        rows = rows_of(vectors, words_of(self.scored))
        return int((rows != UNKNOWN).sum()), len(rows)

    def split_notes(self) -> list[str]:
        return ["Scored on the dev set."] if self.split == "dev" else []


def words_of(sentences: list[Sentence]) -> list[str]:
    return [word for sentence in sentences for word in sentence.words]


def _check_sections(key: str, sections: Sections | None) -> None:
    if sections is None:
        return
    try:
        ranges = [range(sections[s][0], sections[s][1] + 1) for s in ("train", "dev", "test")]
    except (TypeError, LookupError):
        ranges = [range(0)]
    overlap = len(set().union(*ranges)) < sum(map(len, ranges))
    if len(sections) != 3 or not all(ranges) or overlap:
        raise SynvecError(
            f"{key} must give train, dev and test each a first and last section, without "
            f"overlap, such as {{train: [2, 21], dev: [22, 22], test: [23, 23]}}; got {sections!r}."
        )
