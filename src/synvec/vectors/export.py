"""Writing vectors for other tools."""

import logging
import re
import shutil
import unicodedata
from functools import cache
from pathlib import Path

import numpy as np
from xopen import xopen

from synvec.disk.files import replacing
from synvec.errors import SynvecError, check_choice
from synvec.vectors.formats.contents import count_with_examples
from synvec.vectors.formats.fasttext import write_fasttext
from synvec.vectors.formats.native import new_folder
from synvec.vectors.formats.word2vec import write_binary, write_text
from synvec.vectors.interop import save_spacy
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import Vocabulary

log = logging.getLogger(__name__)

_FILE_FORMATS = ("word2vec", "word2vec_binary", "glove", "fasttext")
FORMATS = (*_FILE_FORMATS, "hub", "projector", "spacy", "native")
DTYPES = ("float32", "float16", "int8")

_COMPRESSIONS = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}
_CODE_POINTS_SEARCHED = 0x20000  # NFC splits no character above these
_NO_SUBWORDS = "The folder leaves out unknown words, which `embed` composes from their n-grams."
_PROJECTOR_CONFIG = """\
embeddings {
  tensor_name: "synvec"
  tensor_path: "tensors.tsv"
  metadata_path: "metadata.tsv"
}
"""


def check_format(format: str, dtype: str) -> None:
    check_choice("format", format, FORMATS)
    check_choice("dtype", dtype, DTYPES)
    if dtype != "float32" and format != "hub":
        raise SynvecError(f"Only format=hub can hold dtype={dtype}. Change one of the two.")


def export(
    vectors: WordVectors, format: str, out: str | Path, card: str = "", dtype: str = "float32"
) -> list[str]:
    """Write `vectors` to `out`, and return notes on any words that other tools may miss.

    `card` is the model card of the format `hub`.
    """
    check_format(format, dtype)
    out = Path(out)
    if vectors.tokens and format != "native":
        log.warning(
            "This format keeps only the model's whole words, and not its tokenizer, so texts will "
            "get other vectors. format=native keeps both."
        )
    if format in _FILE_FORMATS:
        return _write_file(vectors, format, out) + _note_split_letters(vectors.words)
    if out.exists() and (not out.is_dir() or any(out.iterdir()) or not out.name):
        raise SynvecError(f"{out} exists, and this format is a folder. Set out to a new folder.")
    if format == "native":
        vectors.save(out)
        return []
    with new_folder(out) as folder:
        if format == "hub":
            from synvec.vectors.formats.hub import write_hub  # which imports slowly

            write_hub(folder, vectors.contents, dtype, card)
            return [_NO_SUBWORDS] if vectors.subwords else []
        if format == "projector":
            notes = _write_projector(vectors, folder)
        else:
            notes = _write_spacy(vectors, folder)
    return notes + _note_split_letters(vectors.words)


def _write_file(vectors: WordVectors, format: str, out: Path) -> list[str]:
    """Write a format that is one file, compressed as the ending of its name says."""
    if out.is_dir():
        raise SynvecError(f"{out} is a folder, and this format is one file. Set out to a file.")
    words, notes = _respell(vectors.words, r"[ \t\n\r\f\v\x00]")
    compression = _COMPRESSIONS.get(out.suffix.lower())
    with replacing(out) as draft, xopen(draft, "wb", 1, threads=0, format=compression) as stream:
        if format == "fasttext":
            write_fasttext(
                stream,
                Vocabulary(words, vectors.vocabulary.counts),
                vectors.matrix,
                vectors.subwords,
                sparse=compression is None,
                free_bytes=shutil.disk_usage(out.parent).free,
            )
        else:
            if format != "glove":
                stream.write(b"%d %d\n" % vectors.matrix.shape)
            write_rows = write_binary if format == "word2vec_binary" else write_text
            write_rows(stream, words, vectors.matrix)
    return notes


def _write_projector(vectors: WordVectors, folder: Path) -> list[str]:
    words, notes = _respell(vectors.words, r"[\t\n\r]|\A\s+\Z")  # the projector skips blank labels
    np.savetxt(folder / "tensors.tsv", vectors.matrix, "%.9g", "\t")
    (folder / "metadata.tsv").write_text("\n".join(words) + "\n", "utf-8", newline="")
    (folder / "projector_config.pbtxt").write_text(_PROJECTOR_CONFIG, "utf-8")
    return notes


def _write_spacy(vectors: WordVectors, folder: Path) -> list[str]:
    save_spacy(vectors.to_spacy(), folder)
    digit = vectors.normalization.digits
    if digit is None:
        return []
    return [f"These words have {digit} for every digit, so spaCy will not find other numbers."]


def _respell(words: list[str], forbidden: str) -> tuple[list[str], list[str]]:
    """Put `_` for the pattern that a format cannot hold. Return the distinct words, and notes."""
    pattern = re.compile(forbidden)
    taken = set(words)
    spellings = []
    changes = []
    for word in words:
        spelling = pattern.sub("_", word) or "_"
        if spelling != word:
            while spelling in taken:
                spelling += "_"
            taken.add(spelling)
            changes.append(f"{word} -> {spelling}")
        spellings.append(spelling)
    listed = count_with_examples(changes, shown=10)
    note = f"Words with white space that this format cannot hold, now with _: {listed}."
    return spellings, [note] if changes else []


def _note_split_letters(words: list[str]) -> list[str]:
    """Warn of letters that our words have in pieces (NFC), while texts often have them whole."""
    split = [word for word in words if not word.isascii() and _split_letters().search(word)]
    if not split:
        return []
    return [
        "Words with a letter that Unicode's NFC writes as several characters, as it does U+09DF: "
        f"{count_with_examples(split)}. Other tools miss them in text that has the single "
        "character, so give those tools unicodedata.normalize('NFC', text)."
    ]


@cache
def _split_letters() -> re.Pattern[str]:
    letters = filter(unicodedata.decomposition, map(chr, range(_CODE_POINTS_SEARCHED)))
    forms = (unicodedata.normalize("NFC", letter) for letter in letters)
    return re.compile("|".join(re.escape(form) for form in forms if len(form) > 1))
