"""Bound and dependency combinations beside outside programs that get the very same pairs or counts.

    python benchmarks/study/cross_check.py english-parsed.conllu.xz --work /tmp/check \\
        --glove GloVe/build/glove --word2vecpm word2vecPM/word2vecPM/word2vecPM

The programs see numbers in place of words, since word2vecPM gives a meaning to `@` and `#`.
docs/results/contexts_cross_check.csv has the recorded dev scores, for 3M tokens and one seed.
"""

import argparse
import contextlib
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import numpy as np

import synvec

DIM, GLOVE_EPOCHS, BAG_EPOCHS, RATE = 100, 15, 3, 0.05
TASKS = "pos", "men", "msr"
GLOVE = [
    f"model=glove model.epochs={GLOVE_EPOCHS} context={context} representation={form}"
    for context, form in product(("linear", "deps"), ("unbound", "bound"))
]
BAGS = [
    f"model={model} model.epochs={BAG_EPOCHS} model.subsample=0 representation=bound"
    for model in ("gsg context=deps", "gbow context=linear")
]
_CELL = np.dtype([("word", "<i4"), ("context", "<i4"), ("count", "<f8")])


def write_counts(path: Path, counts: np.ndarray) -> Path:
    path.write_text("".join(f"{row} {count}\n" for row, count in enumerate(counts) if count))
    return path


def call(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def by_stanford(data: Any, arguments: argparse.Namespace) -> np.ndarray:
    """The program has one size for both tables, and numbers their rows from 1."""
    words, contexts, counts = data.cells.read(0, data.cells.n_cells)
    size, work = max(len(data.vocabulary), data.extractor.n_contexts), arguments.work
    np.rec.fromarrays([words + 1, contexts + 1, counts], dtype=_CELL).tofile(work / "cells")
    files = "-input-file", work / "cells", "-save-file", work / "glove", "-binary", 1
    files += "-vocab-file", write_counts(work / "rows", np.ones(size, int))
    settings = "-vector-size", DIM, "-iter", GLOVE_EPOCHS, "-x-max", 10, "-eta", RATE, "-seed", 1
    call(arguments.glove, *files, *settings, "-threads", arguments.threads)
    return np.fromfile(work / "glove.bin").reshape(-1, DIM + 1)[: len(data.vocabulary), :DIM]


def by_word2vecpm(data: Any, arguments: argparse.Namespace, single_pairs: bool) -> np.ndarray:
    bags, work = data.extractor.bags(0, data.corpus.n_sentences), arguments.work
    bags = bags.one_pair_each() if single_pairs else bags
    contexts = list(map(str, bags.contexts.tolist()))
    with (work / "pairs").open("w") as stream:
        for word, (first, last) in zip(bags.words, pairwise(bags.offsets.tolist()), strict=True):
            stream.write(f"{word} {' '.join(contexts[first:last])} @\n")
    files = "-train", work / "pairs", "-output", work / "words"
    files += "-wvocab", write_counts(work / "rows", np.bincount(bags.words))
    files += "-cvocab", write_counts(work / "columns", np.bincount(bags.contexts))
    settings = "-size", DIM, "-iters", BAG_EPOCHS, "-alpha", RATE, "-negative", 5, "-min-count", 1
    call(arguments.word2vecpm, *files, *settings, "-threads", arguments.threads)
    table = np.loadtxt(work / "words", skiprows=1)
    matrix = np.zeros((len(data.vocabulary), DIM))
    matrix[table[:, 0].astype(int)] = table[:, 1:]
    return matrix


def scores(vectors: synvec.WordVectors) -> Iterator[str]:
    for name in TASKS:
        keys = [f"task.{name}.split=dev", "+unknown=skip", *["task.pos.tol=1e-3"] * (name == "pos")]
        yield f"{synvec.task(name, vectors, *keys).run(vectors).score:.3f}"


def compared(combination: str, arguments: argparse.Namespace) -> Iterator[str]:
    job = f"corpus=conllu context.window=2 model.export=word optimizer.lr={RATE}".split()
    job += combination.split()
    job += [f"corpus.path={arguments.conllu}", f"output_dir={arguments.work}", "task=[]"]
    job += [f"threads={arguments.threads}", "logger=csv", "postprocess.center=false"]
    with contextlib.redirect_stdout(sys.stderr):
        ours = synvec.train(*job).vectors
    _, data = synvec.build(*job)
    if combination in GLOVE:
        matrix = by_stanford(data, arguments)
    else:
        matrix = by_word2vecpm(data, arguments, single_pairs="gsg" in combination)
    theirs = replace(ours, matrix=matrix.astype(np.float32))
    return (" / ".join(pair) for pair in zip(scores(ours), scores(theirs), strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("conllu", type=Path, help="a parsed corpus")
    parser.add_argument("--work", type=Path, required=True, help="folder for scratch files")
    parser.add_argument("--glove", type=Path, help="Stanford's built `glove` program")
    parser.add_argument("--word2vecpm", type=Path, help="the authors' built `word2vecPM` program")
    parser.add_argument("--threads", type=int, default=2)
    given = parser.parse_args()
    print(f"| Dev scores, synvec / the program | {' | '.join(TASKS)} |\n|---|--:|--:|--:|")
    for combination in GLOVE * bool(given.glove) + BAGS * bool(given.word2vecpm):
        print(f"| `{combination}` | {' | '.join(compared(combination, given))} |", flush=True)
