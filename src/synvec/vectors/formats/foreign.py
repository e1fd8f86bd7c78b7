"""Files that are given as word vectors and are none, each with a remedy that can work."""

import re
from pathlib import Path

from synvec.errors import SynvecError

CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")

_SAVE_AGAIN = "Save the vectors with their words as word2vec text, from the tool that made them"
_SIGNATURES = {
    rb"\x80[\x02-\x05]": (
        "a Python pickle, and loading one can run code. If you trust it, open it with the tool "
        "that made it; for gensim, use WordVectors.from_gensim or save_word2vec_format"
    ),
    rb"(?s)PK\x03\x04.{26}[^\0]*?(\.npy|/data\.pkl)": (
        f"a zip archive of NumPy's or PyTorch's arrays. {_SAVE_AGAIN}"
    ),
    rb"PK\x03\x04": "a zip archive. Unpack it, and give one of its files",
    rb"(?s).{257}ustar[\x00 ][0 ][0\x00]": "a tar archive. Unpack it, and give one of its files",
    rb"\x93NUMPY": (
        "a NumPy array, which has no words. If it is the matrix.npy of native vectors, give its "
        f"folder. Otherwise: {_SAVE_AGAIN}"
    ),
    rb'(?s).{4}\0{4}\{\s*"': f"a safetensors file, which has no words. {_SAVE_AGAIN}",
    rb"\x89HDF": f"an HDF5 file. {_SAVE_AGAIN}",
    rb"PAR1\x15": f"a Parquet file. {_SAVE_AGAIN}",
    rb"SQLite format 3\0": f"an SQLite database, such as Magnitude's. {_SAVE_AGAIN}",
    rb"(\d+ ){6}[^\w\s.+-] [^\w\s.+-]\s": (
        "a floret table, whose rows are hash buckets and not words. Give the .vec file that "
        "floret writes beside it"
    ),
    rb"version https://git-lfs": "a pointer of Git LFS. Fetch the file itself with git lfs pull",
}
_NOT_OF_NUMBERS = re.compile(rb"[^\d\s.+-]")


def refuse_by_signature(path: Path, sample: bytes) -> None:
    for signature, description in _SIGNATURES.items():
        if re.match(signature, sample):
            raise SynvecError(f"{path} is {description}.")


def refuse_raw_bytes(path: Path, sample: bytes) -> None:
    """In any encoding, a text file of vectors is largely digits. No encoding will mend others."""
    content = sample.replace(b"\0", b"")
    if CONTROL_BYTE.search(sample) and len(_NOT_OF_NUMBERS.findall(content)) > 0.7 * len(content):
        raise SynvecError(
            f"{path} is a binary file without the header of word2vec or fastText, such as a bare "
            f"matrix or GloVe's .bin. {_SAVE_AGAIN}."
        )
