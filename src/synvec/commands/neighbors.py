"""Print the nearest neighbours of some words, and with several runs, how stable each is."""

from collections import defaultdict
from statistics import fmean

from omegaconf import DictConfig

from synvec.config.composing import as_texts
from synvec.errors import SynvecError, check_integer
from synvec.runs.best import resolve_run
from synvec.runs.printing import printable
from synvec.vectors.loading import load_vectors
from synvec.vectors.word_vectors import WordVectors


def run(config: DictConfig) -> None:
    check_integer("min_count", config.min_count, 0)
    paths = (resolve_run(text, config.output_dir) for text in as_texts(config.vectors))
    sources = [x for path in paths for x in (sorted(path.glob("runs/*/vectors")) or [path])]
    runs, unknown = [load_vectors(config, source) for source in sources], []
    for source, vectors in zip(sources, runs, strict=True):
        if config.min_count > (most := vectors.vocabulary.counts.max()):
            cause = f"its commonest word has {most:,} uses" if most else "it holds no counts"
            raise SynvecError(f"min_count leaves no word of {source}, since {cause}.")
    for word in as_texts(config.words):
        if able := [own for own in runs if word in own or (own.subwords and own[word].any())]:
            print(printable(_line(word, able, len(runs), config.count, config.min_count)))
        else:
            unknown.append(word)
    if unknown:
        reason = "A word needs corpus.min_count occurrences to get one."
        if any(vectors.subwords is not None for vectors in runs):
            reason = "A word outside the vocabulary needs a character n-gram that was trained."
        raise SynvecError(f"These vectors do not have: {printable(', '.join(unknown))}. {reason}")


def _line(word: str, able: list[WordVectors], runs: int, count: int, min_count: int) -> str:
    """The neighbours that most runs have come first, each with its mean cosine in those."""
    cosines = defaultdict(list)
    for vectors in able:
        for near, cosine in vectors.neighbors(word, count, min_count):
            cosines[near].append(cosine)
    ranked = sorted(cosines.items(), key=lambda item: (-len(item[1]), -fmean(item[1])))[:count]
    listed = (
        f"{near} ({fmean(own):.2f}{f', {len(own)} of {runs} runs' * (runs > 1)})"
        for near, own in ranked
    )
    is_composed = any(word not in vectors for vectors in able)
    mark = " (not in the vocabulary; composed from its spelling)" * is_composed
    return f"{word}{mark}: {', '.join(listed)}"
