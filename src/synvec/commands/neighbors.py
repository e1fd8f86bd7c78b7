"""Print the nearest neighbours of some words."""

from omegaconf import DictConfig

from synvec.config import as_texts
from synvec.errors import SynvecError
from synvec.vectors.word_vectors import WordVectors


def run(config: DictConfig) -> None:
    vectors = WordVectors.load(
        str(config.vectors), lenient=config.lenient, encoding=config.encoding
    )
    words = as_texts(config.words)
    for word in filter(vectors.__contains__, words):
        nearest = vectors.neighbors(word, config.count)
        print(f"{word}: " + ", ".join(f"{near} ({cosine:.2f})" for near, cosine in nearest))
    if unknown := [word for word in words if word not in vectors]:
        raise SynvecError(
            f"These vectors do not have: {', '.join(unknown)}. "
            "A word needs corpus.min_count occurrences to get one."
        )
