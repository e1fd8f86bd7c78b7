"""A vocabulary, its matrix, and the rule that maps a word of running text to a row."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from synvec.errors import SynvecError, check_integer
from synvec.files import read_json, replacing, write_json
from synvec.normalize import Normalization
from synvec.vocabulary import UNKNOWN, Vocabulary

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class WordVectors:
    vocabulary: Vocabulary
    matrix: np.ndarray  # float32, [words, dim]; read-only
    normalization: Normalization
    notes: tuple[str, ...] = ()  # what was guessed or changed while reading an outside file

    def __post_init__(self) -> None:
        matrix = np.ascontiguousarray(self.matrix, np.float32).view()
        if matrix.ndim != 2 or len(matrix) != len(self.vocabulary):
            raise ValueError("word vectors need one row for each word")
        matrix.flags.writeable = False
        object.__setattr__(self, "matrix", matrix)

    @property
    def words(self) -> list[str]:
        return self.vocabulary.words

    @property
    def dim(self) -> int:
        return self.matrix.shape[1]

    @cached_property
    def unit_matrix(self) -> np.ndarray:
        """Rows of length one; a zero row stays zero."""
        norms = np.sqrt(np.einsum("ij,ij->i", self.matrix, self.matrix))[:, None]
        unit = self.matrix / np.where(norms > 0, norms, 1)
        unit.flags.writeable = False
        return unit

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __contains__(self, word: str) -> bool:
        return self.id(word) != UNKNOWN

    def __getitem__(self, word: str) -> np.ndarray:
        if word not in self:
            raise KeyError(word)
        return self.matrix[self.id(word)]

    def id(self, word: str) -> int:
        """The row of a word as it stands in running text, or `UNKNOWN`."""
        found = self.vocabulary.id(self.normalization(word))
        return self.vocabulary.id(word) if found == UNKNOWN else found

    def ids(self, words: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self.id, words), np.int64)

    def neighbors(self, word: str, count: int = 10) -> list[tuple[str, float]]:
        """The nearest other words with their cosines, nearest first."""
        check_integer("count", count)
        if word not in self:
            raise KeyError(word)
        cosines = self.unit_matrix @ self.unit_matrix[self.id(word)]
        nearest = np.argsort(-cosines, kind="stable")[: count + 1]
        nearest = nearest[nearest != self.id(word)][:count]
        return [(self.words[row], float(cosines[row])) for row in nearest]

    def save(self, folder: str | Path) -> None:
        """Write the native format to a folder that does not exist yet."""
        with replacing(Path(folder)) as draft:
            self.vocabulary.save(draft / "vocabulary.json")
            np.save(draft / "matrix.npy", self.matrix)
            header = {"normalization": asdict(self.normalization), "notes": self.notes}
            write_json(draft / "vectors.json", {"format_version": FORMAT_VERSION, **header})

    @classmethod
    def load(cls, path: str | Path) -> "WordVectors":
        """Open a run directory or a folder in the native format."""
        path = Path(path)
        folder = path / "vectors" if (path / "vectors").is_dir() else path
        if not (folder / "vectors.json").is_file():
            raise SynvecError(f"{path} holds no vectors. Give a finished run or a vector file.")
        header = read_json(folder / "vectors.json", FORMAT_VERSION)
        vocabulary = Vocabulary.load(folder / "vocabulary.json")
        matrix = np.load(folder / "matrix.npy", allow_pickle=False)
        return cls(vocabulary, matrix, Normalization(**header["normalization"]))
