"""Vectors as the keys of a command ask for them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from synvec.vectors.postprocessing import check_postprocessing
from synvec.vectors.word_vectors import WordVectors


def load_vectors(keys: Mapping[Any, Any], source: str | Path | None = None) -> WordVectors:
    """`keys` holds those of `conf/_vectors.yaml`. A `source` takes the place of `vectors`."""
    steps = keys["postprocess"]["center"], keys["postprocess"]["remove_components"]
    check_postprocessing(*steps)  # before a large file is read
    source = str(keys["vectors"]) if source is None else source
    vectors = WordVectors.load(source, lenient=keys["lenient"], encoding=keys["encoding"])
    return vectors.postprocessed(*steps)
