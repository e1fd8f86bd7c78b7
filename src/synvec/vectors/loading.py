"""Read vectors from wherever a user has them: a path, or another library's object."""

from os import PathLike
from typing import Any

from synvec.disk.files import as_path
from synvec.errors import SynvecError
from synvec.vectors.formats.native import is_spacy_pipeline
from synvec.vectors.interop import open_spacy
from synvec.vectors.word_vectors import WordVectors


def as_word_vectors(source: Any, **reading: Any) -> WordVectors:
    """Read a path, or copy an object. Neither gensim nor spaCy is imported to recognise theirs."""
    if isinstance(source, WordVectors):
        return source
    if isinstance(source, str | PathLike):
        path = as_path(source)
        if not is_spacy_pipeline(path):
            return WordVectors.load(path, **reading)
        source = open_spacy(path)
    keyed_vectors = getattr(source, "wv", source)
    if hasattr(keyed_vectors, "index_to_key"):
        return WordVectors.from_gensim(keyed_vectors)
    if hasattr(source, "pipe_names"):
        return WordVectors.from_spacy(source)
    raise SynvecError(
        "vectors must be a path, WordVectors, gensim's KeyedVectors or model, or a spaCy "
        f"pipeline; got an object of type {type(source).__name__}."
    )
