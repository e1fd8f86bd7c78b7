"""Training speed of the sparse models beside their peers, on an idle machine.

    python benchmarks/sparse_speed.py --work /tmp/bench --text english.txt.xz \\
        --conllu english-parsed.conllu.xz --glove GloVe/build --wang2vec wang2vec/word2vec

Our time is all of Lightning's `fit`: context extraction, negative sampling, logging to an offline
W&B run and the kernels. A peer's is its training alone, without its vocabulary pass.
"""

import argparse
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import Word2Vec
from measuring import (
    argument_parser,
    glove_counts,
    lower_case,
    matmul_rate,
    memory_rate,
    print_table,
    timed,
    tokenised,
    train_afresh,
)

Rows = Iterator[list[object]]
Figures = tuple[float, ...]
LINES = 188_000
WIDE = "model.dim=300", "model.epochs=1", "model.subsample=0", "context.close_gaps=true"
WIDE += ("context.window=5",)
NARROW = "model.dim=100", "corpus.min_count=10", "context.close_gaps=true", "model.subsample=1e-4"


def ours(arguments: argparse.Namespace, *overrides: str) -> Figures:
    """Our seconds of preparing and of training, and the operations done."""
    models = [override for override in overrides if override.startswith(("model", "context"))]
    train_afresh(arguments, "corpus=toy", *models, "model.epochs=1")  # loads the kernels
    shutil.rmtree(arguments.work / "prepared")
    record = train_afresh(arguments, *overrides)
    return record["timings"]["prepare"], record["timings"]["train"], operations(record)


def beside(
    arguments: argparse.Namespace, peer: str, theirs: Callable[[], Figures], **rows: Sequence[str]
) -> Rows:
    """Medians of several rounds. `theirs` gives the peer's seconds of preparing and of training."""
    timers = [theirs, *(partial(ours, arguments, *overrides) for overrides in rows.values())]
    rounds = [[timer() for timer in timers] for _ in range(arguments.repeats)]
    peers, *others = (np.median(found, axis=0) for found in zip(*rounds, strict=True))
    for name, (preparing, training, work) in zip(rows, others, strict=True):
        figures = peers[1], training, peers[1] / training, peers[0], preparing
        share = work / training / arguments.ceiling
        yield [name, peer, *(f"{x:.1f}" for x in figures), f"{share:.0%}"]


def total(record: dict[str, Any], what: str) -> float:
    return record["metrics"][f"train/{what}_per_second"] * record["metrics"]["train/seconds"]


def operations(record: dict[str, Any]) -> float:
    """For each element of a row: a context and a target take a product and two updates, or six."""
    pairs, settings = total(record, "pairs"), record["settings"]
    predicting = 6 * (1 + settings.get("model.negatives", 0))
    counts = {"gbow": 2 * pairs + predicting * total(record, "tokens"), "glove": 14 * pairs}
    return settings["model.dim"] * counts.get(record["labels"]["model"], predicting * pairs)


def beside_gensim(arguments: argparse.Namespace) -> Rows:
    text = lower_case(arguments, LINES)

    def theirs(model: str) -> Figures:
        gensim = Word2Vec(
            sg=model == "gsg",
            vector_size=300,
            window=5,
            shrink_windows=False,
            negative=5,
            sample=0,
            min_count=5,
            alpha=0.025 if model == "gsg" else 0.05,
            workers=arguments.threads,
        )
        start = time.perf_counter()
        gensim.build_vocab(corpus_file=str(text))
        built = time.perf_counter()
        gensim.train(corpus_file=str(text), total_words=gensim.corpus_total_words, epochs=1)
        return built - start, time.perf_counter() - built

    for model, peer in (("gsg", "gensim skip-gram"), ("gbow", "gensim CBOW")):
        settings = *tokenised(text), f"model={model}", *WIDE
        yield from beside(arguments, peer, partial(theirs, model), **{model: settings})


def beside_glove(arguments: argparse.Namespace) -> Rows:
    """Two epochs. The program's start and its saving are timed with none, and taken off."""
    text, work = lower_case(arguments), arguments.work
    command = [arguments.glove.resolve() / "glove", "-input-file", "shuffled", "-binary", 1]
    command += ["-vocab-file", "vocabulary.txt", "-vector-size", 100, "-x-max", 10]

    def theirs() -> Figures:
        preparing = sum(glove_counts(arguments.glove, text, work, memory_gb=2).values())
        idle, busy = (
            timed(*command, "-threads", arguments.threads, "-iter", n, cwd=work) for n in (0, 2)
        )
        return preparing, busy - idle

    settings = (
        "model=glove",
        "model.epochs=2",
        "context.window=5",
        "context.weighting=harmonic",
        *NARROW,
    )
    yield from beside(arguments, "Stanford's GloVe", theirs, glove=(*tokenised(text), *settings))


def beside_wang2vec(arguments: argparse.Namespace) -> Rows:
    """One epoch: for the program, the time of two less the time of one."""
    text = lower_case(arguments)
    command = [arguments.wang2vec.resolve(), "-train", text, "-output", arguments.work / "out.bin"]
    command += ["-binary", 1, "-size", 100, "-window", 2, "-negative", 5, "-sample", 1e-4]
    command += ["-min-count", 10, "-threads", arguments.threads]

    def theirs(kind: int) -> Figures:
        once, twice = (timed(*command, "-type", kind, "-iter", n) for n in (1, 2))
        return 2 * once - twice, twice - once

    for model, kind in (("ssg", 3), ("cwindow", 2)):
        settings = *tokenised(text), f"model={model}", "model.epochs=1", *NARROW
        yield from beside(arguments, "wang2vec", partial(theirs, kind), **{model: settings})


def cells(arguments: argparse.Namespace) -> Rows:
    """Millions of pairs (for GloVe, cells) a second, and the share of the linear unbound cell's."""
    corpus = "corpus=conllu", f"corpus.path='{arguments.conllu}'", "context.window=2"
    kinds = list(product(("linear", "deps"), ("unbound", "bound")))

    def speed(model: Sequence[str], context: str, form: str) -> float:
        cell = *model, f"context={context}", f"representation={form}"
        record = train_afresh(arguments, *corpus, *WIDE[:3], *cell)
        return total(record, "pairs") / record["timings"]["train"]

    for name in ("gsg", "gbow", "glove"):
        model = [f"model={name}"]
        train_afresh(arguments, "corpus=toy", *model, "context=deps", "representation=bound")
        rounds = [[speed(model, *kind) for kind in kinds] for _ in range(arguments.repeats)]
        rates = np.median(rounds, axis=0)
        yield [name, *(f"{rate / 1e6:.1f} ({rate / rates[0]:.0%})" for rate in rates)]


def peers(arguments: argparse.Namespace) -> Rows:
    yield from beside_gensim(arguments) if not arguments.no_gensim else []
    yield from beside_glove(arguments) if arguments.glove else []
    yield from beside_wang2vec(arguments) if arguments.wang2vec else []


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--conllu", type=Path, help="a parsed corpus, for the twelve cells")
    parser.add_argument("--glove", type=Path, help="the folder of GloVe's built programs")
    parser.add_argument("--wang2vec", type=Path, help="wang2vec's built `word2vec` program")
    parser.add_argument("--no-gensim", action="store_true")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    given.ceiling = matmul_rate(given.threads)
    print(f"The ceiling, a large matmul: {given.ceiling / 1e9:.0f} GFLOP/s")
    print(f"Memory, read and written: {memory_rate(given.threads) / 1e9:.0f} GB/s")
    header = "Model | Peer | Peer, s | synvec, s | Ratio | Peer prepares, s | synvec prepares, s"
    print_table(f"{header} | Of the ceiling", peers(given))
    if given.conllu:
        print_table("Model | Linear unbound | Bound | Deps unbound | Bound", cells(given))
