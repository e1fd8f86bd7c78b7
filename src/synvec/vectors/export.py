"""Writing vectors for other tools."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
from xopen import xopen

from synvec.disk.files import replacing
from synvec.errors import SynvecError, check_choice
from synvec.vectors.formats.fasttext import write_fasttext
from synvec.vectors.formats.row_buffer import listing
from synvec.vectors.formats.word2vec_binary import write_binary
from synvec.vectors.formats.word2vec_text import write_text
from synvec.vectors.word_vectors import WordVectors

_FIELD_BREAK = re.compile(r"[ \t\n\r\f\v\x00]")
_LINE_BREAK = re.compile(r"[\t\n\r]|\A\s+\Z")  # the projector also skips a blank label
_COMPRESSIONS = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}
_PROJECTOR_CONFIG = """\
embeddings {
  tensor_name: "synvec"
  tensor_path: "tensors.tsv"
  metadata_path: "metadata.tsv"
}
"""


def export(vectors: WordVectors, format: str, out: str | Path) -> list[str]:
    """Write `vectors` to `out`, and give notes on any words that the format cannot hold."""
    check_choice("format", format, FORMATS)
    return FORMATS[format](vectors, Path(out))


def _write_file(
    vectors: WordVectors,
    out: Path,
    write_rows: Callable[[IO[bytes], list[str], np.ndarray], None],
    header: bool,
) -> list[str]:
    words, notes = _respell(vectors.words, _FIELD_BREAK)
    with _new_file(out) as stream:
        if header:
            stream.write(b"%d %d\n" % vectors.matrix.shape)
        write_rows(stream, words, vectors.matrix)
    return notes


def _write_fasttext(vectors: WordVectors, out: Path) -> list[str]:
    words, notes = _respell(vectors.words, _FIELD_BREAK)
    with _new_file(out) as stream:
        write_fasttext(stream, words, vectors.vocabulary.counts, vectors.matrix, vectors.subwords)
    return notes


def _write_projector(vectors: WordVectors, out: Path) -> list[str]:
    _check_vacant(out)
    words, notes = _respell(vectors.words, _LINE_BREAK)
    with replacing(out) as draft:
        draft.mkdir()
        np.savetxt(draft / "tensors.tsv", vectors.matrix, "%.9g", "\t")
        (draft / "metadata.tsv").write_bytes("".join(f"{word}\n" for word in words).encode())
        (draft / "projector_config.pbtxt").write_text(_PROJECTOR_CONFIG, "utf-8")
    return notes


def _write_spacy(vectors: WordVectors, out: Path) -> list[str]:
    _check_vacant(out)
    with replacing(out) as draft:
        vectors.to_spacy().to_disk(draft)
    digit = vectors.normalization.digits
    note = f"These words have {digit} for every digit, so spaCy will not find other numbers."
    return [] if digit is None else [note]


def _write_native(vectors: WordVectors, out: Path) -> list[str]:
    _check_vacant(out)
    vectors.save(out)
    return []


FORMATS: dict[str, Callable[[WordVectors, Path], list[str]]] = {
    "word2vec": partial(_write_file, write_rows=write_text, header=True),
    "word2vec_binary": partial(_write_file, write_rows=write_binary, header=True),
    "glove": partial(_write_file, write_rows=write_text, header=False),
    "fasttext": _write_fasttext,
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


def _respell(words: list[str], forbidden: re.Pattern[str]) -> tuple[list[str], list[str]]:
    """Put `_` for what the format cannot hold, and keep the words distinct."""
    taken = set(words)
    spellings = {}
    for word in words:
        if not word or forbidden.search(word):
            spelling = forbidden.sub("_", word) or "_"
            while spelling in taken:
                spelling += "_"
            taken.add(spelling)
            spellings[word] = spelling
    changes = listing([f"{old} -> {new}" for old, new in spellings.items()], shown=10)
    notes = [f"Words with white space that this format cannot hold, now with _: {changes}."]
    return [spellings.get(word, word) for word in words], notes if spellings else []
