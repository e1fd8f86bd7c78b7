"""How fast the tasks are, and how far apart they put trained and random vectors.

    python benchmarks/tasks.py analogy --work /tmp/bench
    python benchmarks/tasks.py scores --vectors RUN_OR_FILE --data-dir DIR [--tasks pos,parse]

`analogy` sets the Google analogies beside gensim's, each in a process of its own, on synthetic
vectors in which noisy analogies are planted. `scores` runs the tasks on your vectors, and on random
ones with the same words.
"""

import argparse
import multiprocessing
import os
import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from synvec.normalize import Normalization
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import Vocabulary

CONF = Path(__file__).resolve().parents[1] / "conf"
NEURAL = ("mlp_pos", "parse", "parse_frozen")


def build_tasks(names: str, data_dir: Path) -> dict[str, Any]:
    from hydra import compose, initialize_config_dir

    from synvec.config.building import build

    with initialize_config_dir(str(CONF), version_base="1.3"):
        config = compose(None, [f"+task=[{names}]", "+seed=1", f"+data_dir='{data_dir}'"])
    return {name: build(node) for name, node in config.task.items()}


def plant_analogies(folder: Path, words: int, dim: int) -> None:
    """Random rows, but for the answers: each is its word plus its section's offset plus noise."""
    task = build_tasks("google", folder)["google"]
    task.prepare()
    rng, rows = np.random.default_rng(0), {}
    for relation in task.relations:
        offset = rng.standard_normal(dim)
        for word, answers in relation.pairs():
            stem = rows.setdefault(word.lower(), rng.standard_normal(dim))
            rows.setdefault(answers[0].lower(), stem + offset + 2.5 * rng.standard_normal(dim))
    names = [f"filler{index}" for index in range(words)]
    matrix = rng.standard_normal((words, dim), np.float32)
    for place, (word, row) in zip(rng.permutation(words), rows.items(), strict=False):
        names[place], matrix[place] = word, row
    WordVectors(Vocabulary(names), matrix, Normalization(lowercase=True)).save(folder / "vectors")


def time_synvec(folder: Path) -> tuple[Path, tuple[float, float, float]]:
    task, vectors = build_tasks("google", folder)["google"], WordVectors.load(folder / "vectors")
    return task.locate(), measured(lambda: task.run(vectors).score)


def time_gensim(folder: Path, questions: Path) -> tuple[float, float, float]:
    from gensim.models import KeyedVectors

    vectors = WordVectors.load(folder / "vectors")
    keyed = KeyedVectors(vectors.dim)
    keyed.index_to_key, keyed.vectors = vectors.words, vectors.matrix
    keyed.key_to_index = {word: index for index, word in enumerate(vectors.words)}
    return measured(lambda: keyed.evaluate_word_analogies(questions)[0])


def measured(score: Callable[[], float]) -> tuple[float, float, float]:
    """The score, its seconds, and the process's peak memory in GiB."""
    start = time.perf_counter()
    value = score()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return value, time.perf_counter() - start, peak


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def analogy(args: argparse.Namespace) -> None:
    args.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=args.work) as scratch:
        in_new_process(plant_analogies, Path(scratch), args.words, args.dim)
        questions, ours = in_new_process(time_synvec, Path(scratch))
        theirs = in_new_process(time_gensim, Path(scratch), questions)
    print(f"Google analogies over {args.words:,} × {args.dim} synthetic vectors\n")
    print("| | Accuracy | Seconds | × gensim | Peak GiB |\n|---|---|---|---|---|")
    for name, (score, seconds, peak) in {"gensim": theirs, "synvec": ours}.items():
        print(f"| {name} | {score:.5f} | {seconds:.1f} | {theirs[1] / seconds:.1f} | {peak:.2f} |")


def scores(args: argparse.Namespace) -> None:
    trained = WordVectors.load(args.vectors)
    noise = np.random.default_rng(0).standard_normal(trained.matrix.shape, np.float32)
    random = WordVectors(trained.vocabulary, noise, trained.normalization)
    print(f"{len(trained):,} × {trained.dim} vectors; seconds include reading the data\n")
    print("| Task | Metric | Covered | Trained | Random | Seconds |\n|---|---|---|---|---|---|")
    light_seconds = 0.0
    for name, task in build_tasks(args.tasks, args.data_dir).items():
        start = time.perf_counter()
        result = task.run(trained)
        seconds = time.perf_counter() - start
        light_seconds += 0 if name in NEURAL else seconds
        floor = None if args.no_random else task.run(random)
        cells = [f"{result.covered / result.total:.0%}", shown(result), shown(floor)]
        print(f"| {name} | {result.metric} | {' | '.join(cells)} | {seconds:.1f} |", flush=True)
        if "dev_uas" in result.metrics:
            dev = [f"{r.metrics['dev_uas']:.3f}" if r else "" for r in (result, floor)]
            print(f"| {name}, dev set | uas | | {' | '.join(dev)} | |", flush=True)
    print(f"\nAll but the tasks that train a network: {light_seconds:.0f} s")


def shown(result: Any) -> str:
    if result is None or result.interval is None:
        return ""
    return f"{result.score:.3f} ({result.interval[0]:.3f} to {result.interval[1]:.3f})"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parts = parser.add_subparsers(required=True)
    first, second = parts.add_parser("analogy"), parts.add_parser("scores")
    first.set_defaults(run=analogy)
    first.add_argument("--work", type=Path, required=True, help="a folder for scratch files")
    first.add_argument("--words", type=int, default=300_000)
    first.add_argument("--dim", type=int, default=300)
    second.set_defaults(run=scores)
    second.add_argument("--vectors", required=True, help="a run or a vector file")
    data_dir = os.environ.get("SYNVEC_DATA")
    second.add_argument("--data-dir", type=Path, default=data_dir, required=data_dir is None)
    second.add_argument("--tasks", default="all", help="tasks or suites, with commas between")
    second.add_argument("--no-random", action="store_true", help="skip the random vectors")
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
