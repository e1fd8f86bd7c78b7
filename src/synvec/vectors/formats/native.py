"""Finding and checking the parts of a folder in the native format."""

import json
from pathlib import Path

import numpy as np

from synvec.errors import SynvecError
from synvec.files import read_json
from synvec.normalize import Normalization
from synvec.vocabulary import Vocabulary

FORMAT_VERSION = 1


def read_native(path: Path) -> tuple[Vocabulary, np.ndarray, Normalization, tuple[str, ...]]:
    """Read a native folder, or the one in a run directory."""
    folder = _find_folder(path)
    header = read_json(folder / "vectors.json", FORMAT_VERSION)
    try:
        vocabulary = Vocabulary.load(folder / "vocabulary.json")
        matrix = _read_matrix(folder / "matrix.npy", len(vocabulary))
        return vocabulary, matrix, Normalization(**header["normalization"]), tuple(header["notes"])
    except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
        raise SynvecError(
            f"The vectors in {folder} are damaged ({error}). Copy them again, or make them again."
        ) from error


def _find_folder(path: Path) -> Path:
    for folder in (path, path / "vectors"):
        if any((folder / part).exists() for part in ("vectors.json", "matrix.npy")):
            return folder
    if (path / "run.json").is_file():
        raise SynvecError(_why_run_has_none(path))
    raise SynvecError(f"{path} holds no vectors. Give a finished run or a vector file.")


def _why_run_has_none(run: Path) -> str:
    try:
        status = json.loads((run / "run.json").read_text("utf-8"))["status"]
    except (OSError, ValueError, KeyError, TypeError):
        status = "unknown"
    if status == "finished":
        return f"The run {run} holds no vectors. If it only scored some, give those instead."
    return (
        f"The run {run} has not finished (its status is {status!r}), so it has no vectors yet. "
        "Wait for it, or repeat its command to finish it."
    )


def _read_matrix(path: Path, rows: int) -> np.ndarray:
    with path.open("rb") as stream:
        matrix = np.lib.format.read_array(stream, allow_pickle=False)
    if matrix.ndim != 2 or len(matrix) != rows or matrix.dtype.kind != "f":
        raise ValueError(f"{path.name} is not a matrix with a row for each of {rows:,} words")
    return matrix
