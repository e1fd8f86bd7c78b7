"""Print the nearest neighbours of some words."""

import re

from omegaconf import DictConfig

from synvec.config import as_texts
from synvec.errors import SynvecError
from synvec.vectors.loading import load_vectors

# What a terminal would obey: control codes, line breaks, and the marks that reverse a line.
_CONTROLS = re.compile(r"[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def run(config: DictConfig) -> None:
    vectors = load_vectors(config)
    unknown = []
    for word in as_texts(config.words):
        if word in vectors or (vectors.subwords is not None and vectors[word].any()):
            nearest = vectors.neighbors(word, config.count)
            listed = ", ".join(f"{near} ({cosine:.2f})" for near, cosine in nearest)
            print(_escaped(f"{word}: {listed}"))
        else:
            unknown.append(word)
    if unknown:
        reason = "A word needs corpus.min_count occurrences to get one."
        if vectors.subwords is not None:
            reason = "A word outside the vocabulary needs a character n-gram that was trained."
        raise SynvecError(f"These vectors do not have: {_escaped(', '.join(unknown))}. {reason}")


def _escaped(text: str) -> str:
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)
