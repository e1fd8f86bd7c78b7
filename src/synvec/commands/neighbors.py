"""Print the nearest neighbours of some words, and with several runs, how stable each is."""

from collections import defaultdict
from statistics import fmean

from omegaconf import DictConfig

from synvec.config.composing import as_texts
from synvec.errors import SynvecError, check_integer
from synvec.runs.best import reference_to, resolve_run
from synvec.runs.printing import printable
from synvec.vectors.word_vectors import WordVectors


def run(config: DictConfig) -> None:
    check_integer("min_count", config.min_count, 0)
    runs = []
    for text in as_texts(config.vectors):
        path = resolve_run(text, config.output_dir)
        for source in sorted(path.glob("runs/*/vectors")) or [path]:  # an output folder has many
            vectors = reference_to(str(source), config).vectors
            runs.append(vectors.postprocessed(**config.postprocess))
            most = runs[-1].vocabulary.counts.max()
            if config.min_count > most:
                cause = f"its commonest word has {most:,} uses" if most else "it holds no counts"
                raise SynvecError(f"min_count leaves no word of {source}, since {cause}.")
    unknown = []
    for word in as_texts(config.words):
        knowing = [vectors for vectors in runs if word in vectors or vectors.look_up([word]).any()]
        if knowing:
            print(printable(_line(word, knowing, len(runs), config)))
        else:
            unknown.append(word)
    if unknown:
        reason = "A word needs corpus.min_count occurrences to get one."
        if any(vectors.subwords for vectors in runs):
            reason = "A word outside the vocabulary needs a character n-gram that was trained."
        raise SynvecError(f"These vectors do not have: {printable(', '.join(unknown))}. {reason}")


def _line(word: str, knowing: list[WordVectors], n_runs: int, config: DictConfig) -> str:
    """List a word's neighbours with their mean cosines. Those that most runs have come first."""
    cosines = defaultdict(list)
    for vectors in knowing:
        for neighbor, cosine in vectors.neighbors(word, config.count, config.min_count):
            cosines[neighbor].append(cosine)
    ranked = sorted(cosines.items(), key=lambda item: (-len(item[1]), -fmean(item[1])))
    entries = []
    for neighbor, values in ranked[: config.count]:
        agreement = f", {len(values)} of {n_runs} runs" if n_runs > 1 else ""
        entries.append(f"{neighbor} ({fmean(values):.2f}{agreement})")
    if any(word not in vectors for vectors in knowing):
        word += " (not in the vocabulary; composed from its spelling)"
    return f"{word}: {', '.join(entries)}"
