"""Training speed of the sparse models beside their peers, on an idle machine.

    python benchmarks/sparse_speed.py --work /tmp/bench --text english.txt.xz \\
        --conllu english-parsed.conllu.xz --glove GloVe/build --wang2vec wang2vec/word2vec

Our time is all of Lightning's `fit`: context extraction, negative sampling, logging to an offline
W&B run and the kernels. A peer's is its training alone, without its vocabulary pass.
"""

import argparse
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from gensim.models import Word2Vec
from measuring import (
    argument_parser,
    glove_counts,
    lower_case,
    print_table,
    timed,
    tokenised,
    train_afresh,
)

Rows = Iterator[list[object]]
LINES = 188_000
WIDE = "model.dim=300", "model.epochs=1", "model.subsample=0", "context.close_gaps=true"
NARROW = "model.dim=100", "corpus.min_count=10", "context.close_gaps=true"


def ours(arguments: argparse.Namespace, *overrides: str) -> tuple[float, float]:
    """The seconds of preparing and of training, after a small job has loaded the kernels."""
    models = [override for override in overrides if override.startswith(("model", "context"))]
    train_afresh(arguments, "corpus=toy", *models, "model.epochs=1")
    shutil.rmtree(arguments.work / "prepared")
    timings = train_afresh(arguments, *overrides)["timings"]
    return timings["prepare"], timings["train"]


def row(
    name: str, peer: str, theirs: tuple[float, float], mine: tuple[float, float]
) -> list[object]:
    seconds = (f"{x:.1f}" for x in (theirs[1], mine[1]))
    return [
        name,
        peer,
        *seconds,
        f"{theirs[1] / mine[1]:.1f}",
        f"{theirs[0]:.1f}",
        f"{mine[0]:.1f}",
    ]


def beside_gensim(arguments: argparse.Namespace) -> Rows:
    text = lower_case(arguments, LINES)
    for model, peer in (("gsg", "gensim skip-gram"), ("gbow", "gensim CBOW")):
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
        theirs = built - start, time.perf_counter() - built
        yield row(model, peer, theirs, ours(arguments, *tokenised(text), f"model={model}", *WIDE))


def beside_glove(arguments: argparse.Namespace) -> Rows:
    """Two epochs. The program's start and its saving are timed with none, and taken off."""
    text, work = lower_case(arguments), arguments.work
    preparing = sum(glove_counts(arguments.glove, text, work, memory_gb=2).values())
    command = [arguments.glove.resolve() / "glove", "-input-file", "shuffled", "-binary", 1]
    command += ["-vocab-file", "vocabulary.txt", "-vector-size", 100, "-x-max", 10]
    idle, busy = (
        timed(*command, "-threads", arguments.threads, "-iter", n, cwd=work) for n in (0, 2)
    )
    settings = "model=glove", "model.epochs=2", "context.weighting=harmonic", *NARROW
    mine = ours(arguments, *tokenised(text), *settings)
    yield row("glove", "Stanford's GloVe", (preparing, busy - idle), mine)


def beside_wang2vec(arguments: argparse.Namespace) -> Rows:
    """One epoch: for the program, the time of two less the time of one."""
    text = lower_case(arguments)
    command = [arguments.wang2vec.resolve(), "-train", text, "-output", arguments.work / "out.bin"]
    command += ["-binary", 1, "-size", 100, "-window", 2, "-negative", 5, "-sample", 1e-4]
    command += ["-min-count", 10, "-threads", arguments.threads]
    for model, kind in (("ssg", 3), ("cwindow", 2)):
        once, twice = (timed(*command, "-type", kind, "-iter", n) for n in (1, 2))
        mine = ours(arguments, *tokenised(text), f"model={model}", "model.epochs=1", *NARROW)
        yield row(model, "wang2vec", (2 * once - twice, twice - once), mine)


def cells(arguments: argparse.Namespace) -> Rows:
    """Millions of pairs (for GloVe, cells) a second, and the share of the linear unbound cell's."""
    corpus = "corpus=conllu", f"corpus.path='{arguments.conllu}'"

    def speed(*overrides: str) -> float:
        record = train_afresh(arguments, *corpus, *WIDE[:3], "model.epochs=3", *overrides)
        metrics = record["metrics"]
        pairs = metrics["train/pairs_per_second"] * metrics["train/seconds"]
        return pairs / record["timings"]["train"]

    for model in ("model=gsg", "model=gbow", "model=glove"):
        train_afresh(arguments, "corpus=toy", model, "context=deps", "representation=bound")
        linear = [speed(model, f"context.window={window}") for window in (2, 1)]
        for context, form in product(("linear", "deps"), ("unbound", "bound")):
            cell = model, f"context={context}", f"representation={form}", "context.window=2"
            pairs = linear[0] if (context, form) == ("linear", "unbound") else speed(*cell)
            at_one = f"{pairs / linear[1]:.0%}" if context == "deps" else ""
            name = f"{model[6:]}, {context}, {form}"
            yield [name, f"{pairs / 1e6:.1f}", f"{pairs / linear[0]:.0%}", at_one]


def start(arguments: argparse.Namespace) -> Rows:
    """`synvec train` as a whole, with nothing prepared."""
    with tempfile.TemporaryDirectory(dir=arguments.work) as cache:
        variables = os.environ | {"NUMBA_CACHE_DIR": cache}
        for number, name in enumerate(("first ever, compiling the kernels", "later")):
            command = sys.executable, "-m", "synvec", "train", f"output_dir={cache}/{number}"
            yield [name, f"{timed(*command, env=variables):.1f}"]
    yield [
        "`synvec train --help`",
        f"{timed(sys.executable, '-m', 'synvec', 'train', '--help'):.1f}",
    ]


def peers(arguments: argparse.Namespace) -> Rows:
    yield from beside_gensim(arguments) if "gensim" in arguments.parts else []
    yield from beside_glove(arguments) if arguments.glove else []
    yield from beside_wang2vec(arguments) if arguments.wang2vec else []


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--conllu", type=Path, help="a parsed corpus, for the twelve cells")
    parser.add_argument("--glove", type=Path, help="the folder of GloVe's built programs")
    parser.add_argument("--wang2vec", type=Path, help="wang2vec's built `word2vec` program")
    parser.add_argument("--parts", nargs="*", default=["gensim", "start"], help="of the others")
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    header = "Model | Peer | Peer, s | synvec, s | Ratio | Peer prepares, s | synvec prepares, s"
    print_table(header, peers(given))
    if given.conllu:
        print_table("Cell | M pairs a second | Of linear, window 2 | Of window 1", cells(given))
    if "start" in given.parts:
        print_table("Demo | Seconds", start(given))
