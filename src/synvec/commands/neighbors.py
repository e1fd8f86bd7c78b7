"""Print the nearest neighbours of some words."""

from omegaconf import DictConfig, ListConfig

from synvec.errors import SynvecError
from synvec.vectors.word_vectors import WordVectors


def run(config: DictConfig) -> None:
    vectors = WordVectors.load(
        str(config.vectors), lenient=config.lenient, encoding=config.encoding
    )
    given = config.words if isinstance(config.words, ListConfig) else [config.words]
    words = [_as_typed(word) for word in given]
    for word in filter(vectors.__contains__, words):
        nearest = vectors.neighbors(word, config.count)
        print(f"{word}: " + ", ".join(f"{near} ({cosine:.2f})" for near, cosine in nearest))
    if unknown := [word for word in words if word not in vectors]:
        raise SynvecError(
            f"These vectors do not have: {', '.join(unknown)}. "
            "A word needs corpus.min_count occurrences to get one."
        )


def _as_typed(word: object) -> str:
    """Hydra reads the words true, false and null as values."""
    if word is None:
        return "null"
    return str(word).lower() if isinstance(word, bool) else str(word)
