"""synvec's own format: a folder of JSON and NumPy files.

- `vectors.json` has the normalization, notes and provenance, and the settings of what follows.
- `vocabulary.json` has the words and their counts, and `matrix.npy` a float32 row for each.
- With subwords, `buckets.npy` lists the buckets in use, and `subwords.npy` has a row for each.
- With another tool's tokenizer, `tokens.npy` has a row for each of its tokens.
"""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from synvec.disk.files import read_json, replacing, write_json
from synvec.errors import SynvecError
from synvec.normalize import Normalization
from synvec.vectors.formats.contents import Contents
from synvec.vectors.provenance import Provenance
from synvec.vectors.subwords import NGrams, Subwords
from synvec.vectors.tokens import Tokens
from synvec.vocabulary import Vocabulary

FORMAT_VERSION = 4  # earlier versions only lack keys, so one reader serves all


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder, which becomes `path` once the block has filled it with vectors."""
    with replacing(path) as draft:
        draft.mkdir()
        try:
            yield draft
        except OSError as error:
            if error.errno is None:  # NumPy says only that it wrote fewer bytes than it meant to
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
            raise


def write_native(path: Path, contents: Contents) -> None:
    header: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "normalization": contents.normalization.to_json(),
        "notes": contents.notes,
        "provenance": contents.provenance.to_json(),
    }
    with new_folder(path) as folder:
        np.save(folder / "matrix.npy", contents.matrix)
        if subwords := contents.subwords:
            np.save(folder / "buckets.npy", subwords.buckets)
            np.save(folder / "subwords.npy", subwords.matrix)
            header["subwords"] = {"ngrams": asdict(subwords.ngrams), "as_spelt": subwords.as_spelt}
        if tokens := contents.tokens:
            np.save(folder / "tokens.npy", tokens.matrix)
            header["tokens"] = tokens.settings
        contents.vocabulary.save(folder / "vocabulary.json")
        write_json(folder / "vectors.json", header)


def read_native(path: Path) -> Contents:
    """Read a native folder, or the one in a run directory."""
    folder = _find_folder(path)
    header = read_json(folder / "vectors.json", FORMAT_VERSION)
    try:
        vocabulary = Vocabulary.load(folder / "vocabulary.json")
        matrix = _read_array(folder / "matrix.npy")
        if matrix.ndim != 2 or len(matrix) != len(vocabulary) or matrix.dtype.kind != "f":
            raise ValueError("matrix.npy does not have a vector for each word")
        subwords = None
        if settings := header.get("subwords"):
            buckets = _read_array(folder / "buckets.npy")
            rows = _read_array(folder / "subwords.npy")
            if rows.shape[1:] != matrix.shape[1:]:
                raise ValueError("subwords.npy is not as wide as matrix.npy")
            subwords = Subwords(NGrams(**settings["ngrams"]), buckets, rows, settings["as_spelt"])
        tokens = None
        if settings := header.get("tokens"):
            tokens = Tokens(_read_array(folder / "tokens.npy"), **settings)
        normalization = Normalization(**header["normalization"])
        if "provenance" in header:
            provenance = Provenance.from_json(header["provenance"])
        else:
            provenance = Provenance.of_earlier_release(folder)
        notes = tuple(header["notes"])
        return Contents(vocabulary, matrix, normalization, notes, subwords, provenance, tokens)
    except (OSError, EOFError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise SynvecError(
            f"The vectors in {folder} are damaged ({error}). Copy them again, or make them again."
        ) from error


def is_spacy_pipeline(path: Path) -> bool:
    return (path / "vocab" / "strings.json").is_file()


def _find_folder(path: Path) -> Path:
    for folder in (path, path / "vectors"):
        if (folder / "vectors.json").exists() or (folder / "matrix.npy").exists():
            return folder
    raise SynvecError(
        f"{path} holds no vectors. Give a vector file, a native or Hub folder, or a run that "
        "trained vectors. If a run has not finished, wait for it or repeat its command. In "
        "Python, open a spaCy pipeline with WordVectors.from_spacy."
    )


def _read_array(path: Path) -> np.ndarray:
    with path.open("rb") as stream:
        return np.lib.format.read_array(stream, allow_pickle=False)
