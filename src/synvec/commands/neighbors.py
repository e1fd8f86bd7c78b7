"""Print the nearest neighbours of some words."""

from omegaconf import DictConfig

from synvec.config.composing import as_texts
from synvec.errors import SynvecError
from synvec.runs.best import resolve_run
from synvec.runs.printing import printable
from synvec.vectors.loading import load_vectors


def run(config: DictConfig) -> None:
    vectors = load_vectors(config, resolve_run(str(config.vectors), config.output_dir))
    unknown = []
    for word in as_texts(config.words):
        if word in vectors or (vectors.subwords is not None and vectors[word].any()):
            nearest = vectors.neighbors(word, config.count)
            listed = ", ".join(f"{near} ({cosine:.2f})" for near, cosine in nearest)
            print(printable(f"{word}: {listed}"))
        else:
            unknown.append(word)
    if unknown:
        reason = "A word needs corpus.min_count occurrences to get one."
        if vectors.subwords is not None:
            reason = "A word outside the vocabulary needs a character n-gram that was trained."
        raise SynvecError(f"These vectors do not have: {printable(', '.join(unknown))}. {reason}")
