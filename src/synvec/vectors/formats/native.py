"""Our own format: a folder of JSON and NumPy files."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from synvec.disk.files import read_json, replacing, write_json
from synvec.errors import SynvecError
from synvec.normalize import Normalization
from synvec.vectors.subwords import NGrams, Subwords
from synvec.vocabulary import Vocabulary

FORMAT_VERSION = 3


class Parts(NamedTuple):
    """The fields of `WordVectors`."""

    vocabulary: Vocabulary
    matrix: np.ndarray
    normalization: Normalization
    notes: tuple[str, ...]
    subwords: Subwords | None


def write_native(folder: Path, parts: Parts) -> None:
    rule = parts.normalization.to_json()
    header: dict[str, Any] = {"normalization": rule, "notes": parts.notes}
    # The lowest version that holds them, so that as many releases as can will open them.
    is_plain = parts.subwords is None and rule.keys() == {"lowercase", "digits"}
    version = 1 if is_plain else 2 if rule == parts.normalization.settings() else FORMAT_VERSION
    with replacing(folder) as draft:
        parts.vocabulary.save(draft / "vocabulary.json")
        np.save(draft / "matrix.npy", parts.matrix)
        if parts.subwords is not None:
            header["subwords"] = _write_subwords(draft, parts.subwords)
        write_json(draft / "vectors.json", {"format_version": version, **header})


def read_native(path: Path) -> Parts:
    """Read a native folder, or the one in a run directory."""
    folder = _find_folder(path)
    header = read_json(folder / "vectors.json", FORMAT_VERSION)
    try:
        vocabulary = Vocabulary.load(folder / "vocabulary.json")
        matrix = _read_matrix(folder / "matrix.npy", len(vocabulary))
        settings = header.get("subwords")
        subwords = None if settings is None else _read_subwords(folder, settings, matrix.shape[1])
        rule = Normalization(**header["normalization"])
        return Parts(vocabulary, matrix, rule, tuple(header["notes"]), subwords)
    except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
        raise SynvecError(
            f"The vectors in {folder} are damaged ({error}). Copy them again, or make them again."
        ) from error


def _write_subwords(folder: Path, subwords: Subwords) -> dict[str, Any]:
    np.save(folder / "buckets.npy", subwords.buckets)
    np.save(folder / "subwords.npy", subwords.matrix)
    return {"ngrams": asdict(subwords.ngrams), "as_spelt": subwords.as_spelt}


def _read_subwords(folder: Path, settings: dict[str, Any], dim: int) -> Subwords:
    buckets = _read_array(folder / "buckets.npy")
    matrix = _read_matrix(folder / "subwords.npy", len(buckets))
    if matrix.shape[1] != dim:
        raise ValueError("subwords.npy is not as wide as matrix.npy")
    return Subwords(NGrams(**settings["ngrams"]), buckets, matrix, settings["as_spelt"])


def is_spacy_pipeline(path: Path) -> bool:
    return (path / "vocab" / "strings.json").is_file()


def _find_folder(path: Path) -> Path:
    for folder in (path, path / "vectors"):
        if any((folder / part).exists() for part in ("vectors.json", "matrix.npy")):
            return folder
    if (path / "run.json").is_file():
        raise SynvecError(_why_run_has_none(path))
    if is_spacy_pipeline(path):
        raise SynvecError(
            f"{path} is a spaCy pipeline. Use WordVectors.from_spacy(spacy.load(path))."
        )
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
    matrix = _read_array(path)
    if matrix.ndim != 2 or len(matrix) != rows or matrix.dtype.kind != "f":
        raise ValueError(f"{path.name} is not a matrix of {rows:,} rows")
    return matrix


def _read_array(path: Path) -> np.ndarray:
    with path.open("rb") as stream:
        return np.lib.format.read_array(stream, allow_pickle=False)
