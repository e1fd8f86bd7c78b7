"""Vectors from wherever a user has them, and as the keys of a command ask for them."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from synvec.errors import SynvecError
from synvec.vectors.formats.native import is_spacy_pipeline
from synvec.vectors.interop import open_spacy
from synvec.vectors.postprocessing import check_postprocessing
from synvec.vectors.word_vectors import WordVectors


def load_vectors(keys: Mapping[Any, Any], source: object = None) -> WordVectors:
    """`keys` holds those of `conf/_vectors.yaml`. A `source` takes the place of `vectors`."""
    check_postprocessing(**keys["postprocess"])  # before a large file is read
    source = str(keys["vectors"]) if source is None else source
    vectors = as_word_vectors(source, lenient=keys["lenient"], encoding=keys["encoding"])
    return vectors.postprocessed(**keys["postprocess"])


def as_word_vectors(source: Any, **reading: Any) -> WordVectors:
    """Objects are known by what they hold, so that neither gensim nor spaCy need be imported."""
    if isinstance(source, WordVectors):
        return source
    if isinstance(source, str | PathLike):
        path = Path(source).expanduser()
        if not is_spacy_pipeline(path):
            return WordVectors.load(path, **reading)
        source = open_spacy(path)
    if hasattr(keyed_vectors := getattr(source, "wv", source), "index_to_key"):
        return WordVectors.from_gensim(keyed_vectors)
    if hasattr(source, "pipe_names"):
        return WordVectors.from_spacy(source)
    raise SynvecError(
        "vectors must be a path, WordVectors, gensim's KeyedVectors or model, or a spaCy "
        f"pipeline; got an object of type {type(source).__name__}."
    )
