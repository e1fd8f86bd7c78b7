"""WON at its paper's size beside this machine's ceiling, and beside a full-softmax LSTM.

    python benchmarks/recurrent_speed.py --work /tmp/bench --text english.txt.xz

The ceiling is the best rate of a large matmul over the operations that a token needs. Speeds are
taken through Lightning, from the first logged point on, after the optimizer has its state.
"""

import argparse
import csv
import shutil
from collections.abc import Iterator

from measuring import argument_parser, matmul_rate, print_table, tokenised, train, train_afresh

DIM, HIDDEN, MEAN_LENGTH = 300, 512, 25
# Two operations a weight forward and four backward: the LSTM, the scorer, and the candidates.
OPERATIONS = 6 * (4 * HIDDEN * (DIM + HIDDEN) + HIDDEN * DIM + MEAN_LENGTH * DIM)


def paper_size(arguments: argparse.Namespace, words: int) -> list[str]:
    sizes = f"model.dim={DIM}", f"model.hidden={HIDDEN}", "optimizer.weight_decay=4e-6"
    # Every cased form, so that 20M tokens have enough words.
    vocabulary = "corpus.lowercase=false", "corpus.min_count=1", f"corpus.max_words={words}"
    return [*tokenised(arguments.text), *vocabulary, *sizes, "model.epochs=1"]


def won_speed(arguments: argparse.Namespace, words: int) -> tuple[int, float]:
    run = train(arguments, "model=won", *paper_size(arguments, words), "+trainer.max_steps=80")
    with (run.path / "history.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    seconds, speeds = (
        [float(row["value"]) for row in rows if row["metric"] == f"train/{name}"]
        for name in ("seconds", "tokens_per_second")
    )
    tokens, n_words = speeds[-1] * seconds[-1] - speeds[0] * seconds[0], len(run.vectors)
    shutil.rmtree(run.path)
    return n_words, tokens / (seconds[-1] - seconds[0])


def rows(arguments: argparse.Namespace) -> Iterator[list[str]]:
    rate = matmul_rate(arguments.threads)
    ceiling = rate / OPERATIONS
    yield [f"Ceiling, at {rate / 1e9:.0f} GFLOP/s", "", f"{ceiling:,.0f}", ""]
    (few, small), (many, large) = (won_speed(arguments, words) for words in (50_000, 300_000))
    yield ["WON", f"{few:,}", f"{small:,.0f}", f"{small / ceiling:.0%} of the ceiling"]
    growth = f"{large / ceiling:.0%} of the ceiling; a step takes {small / large - 1:+.0%}"
    yield ["WON", f"{many:,}", f"{large:,.0f}", growth]
    for softmax, steps in (("full", 4), ("sampled", 30)):
        job = "model=lstmlm", f"model.softmax={softmax}", f"+trainer.max_steps={steps}"
        record = train_afresh(arguments, *job, *paper_size(arguments, 50_000))
        speed = record["metrics"]["train/tokens_per_second"]
        yield [
            f"LSTM, {softmax} softmax",
            f"{few:,}",
            f"{speed:,.0f}",
            f"WON is {small / speed:.1f}x",
        ]


if __name__ == "__main__":
    print_table("Model | Words | Tokens a second | ", rows(argument_parser(__doc__).parse_args()))
