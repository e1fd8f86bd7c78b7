"""Writing vectors for other tools."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
from xopen import xopen

from synvec.disk.files import replacing
from synvec.errors import SynvecError, check_choice
from synvec.vectors.formats.fasttext import check_fasttext_fits, write_fasttext
from synvec.vectors.formats.hub import write_hub
from synvec.vectors.formats.word2vec_binary import write_binary
from synvec.vectors.formats.word2vec_text import write_text
from synvec.vectors.interop import save_spacy
from synvec.vectors.spelling import note_split_letters, respell
from synvec.vectors.word_vectors import WordVectors

_FIELD_BREAK = re.compile(r"[ \t\n\r\f\v\x00]")
_ANY_SPACE = re.compile(r"\s")
_LINE_BREAK = re.compile(r"[\t\n\r]|\A\s+\Z")  # the projector also skips a blank label
_COMPRESSIONS = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}
_PROJECTOR_CONFIG = """\
embeddings {
  tensor_name: "synvec"
  tensor_path: "tensors.tsv"
  metadata_path: "metadata.tsv"
}
"""


def export(vectors: WordVectors, format: str, out: str | Path, card: str = "") -> list[str]:
    """Write `vectors` to `out`, and give notes on any words that other tools may miss.

    `card` is the model card of the format `hub`.
    """
    check_choice("format", format, FORMATS)
    write = partial(_write_hub, card=card) if format == "hub" else FORMATS[format]
    notes = write(vectors, Path(out))
    if format != "native":
        notes += note_split_letters(vectors.words)
    return notes


def _write_file(
    vectors: WordVectors,
    out: Path,
    write_rows: Callable[[IO[bytes], list[str], np.ndarray], None],
    header: bool,
) -> list[str]:
    words, notes = respell(vectors.words, _FIELD_BREAK)
    with _new_file(out) as stream:
        if header:
            stream.write(b"%d %d\n" % vectors.matrix.shape)
        write_rows(stream, words, vectors.matrix)
    return notes


def _write_fasttext(vectors: WordVectors, out: Path) -> list[str]:
    words, notes = respell(vectors.words, _FIELD_BREAK)
    counts, subwords = vectors.vocabulary.counts, vectors.subwords
    n_buckets = 0 if subwords is None else subwords.ngrams.buckets
    is_plain = out.suffix.lower() not in _COMPRESSIONS
    with _new_file(out) as stream:
        check_fasttext_fits(len(words), n_buckets, vectors.dim, shutil.disk_usage(out.parent).free)
        write_fasttext(stream, words, counts, vectors.matrix, subwords, sparse=is_plain)
    return notes


def _write_projector(vectors: WordVectors, out: Path) -> list[str]:
    _check_vacant(out)
    words, notes = respell(vectors.words, _LINE_BREAK)
    with replacing(out) as draft:
        draft.mkdir()
        np.savetxt(draft / "tensors.tsv", vectors.matrix, "%.9g", "\t")
        (draft / "metadata.tsv").write_bytes("".join(f"{word}\n" for word in words).encode())
        (draft / "projector_config.pbtxt").write_text(_PROJECTOR_CONFIG, "utf-8")
    return notes


def _write_spacy(vectors: WordVectors, out: Path) -> list[str]:
    _check_vacant(out)
    with replacing(out) as draft:
        save_spacy(vectors.to_spacy(), draft)
    digit = vectors.normalization.digits
    note = f"These words have {digit} for every digit, so spaCy will not find other numbers."
    return [] if digit is None else [note]


def _write_hub(vectors: WordVectors, out: Path, card: str = "") -> list[str]:
    _check_vacant(out)
    words, notes = respell(vectors.words, _ANY_SPACE)
    with replacing(out) as draft:
        write_hub(draft, words, vectors.matrix, vectors.normalization)
        (draft / "README.md").write_text(card, "utf-8")
    return notes


def _write_native(vectors: WordVectors, out: Path) -> list[str]:
    _check_vacant(out)
    vectors.save(out)
    return []


FORMATS: dict[str, Callable[[WordVectors, Path], list[str]]] = {
    "word2vec": partial(_write_file, write_rows=write_text, header=True),
    "word2vec_binary": partial(_write_file, write_rows=write_binary, header=True),
    "glove": partial(_write_file, write_rows=write_text, header=False),
    "fasttext": _write_fasttext,
    "hub": _write_hub,
    "projector": _write_projector,
    "spacy": _write_spacy,
    "native": _write_native,
}


@contextmanager
def _new_file(out: Path) -> Iterator[IO[bytes]]:
    """Compressed as the name's ending says."""
    if out.is_dir():
        raise SynvecError(f"{out} is a folder, and this format is one file. Set out to a file.")
    compression = _COMPRESSIONS.get(out.suffix.lower())
    with replacing(out) as draft, xopen(draft, "wb", 1, threads=0, format=compression) as stream:
        yield stream


def _check_vacant(out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir()) or not out.name):
        raise SynvecError(f"{out} exists, and this format is a folder. Set out to a new folder.")
