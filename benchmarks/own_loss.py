"""Compare a user's copy of a loss with the fused kernel, and score the position weights example.

    python benchmarks/own_loss.py --work /tmp/bench --text english.txt.xz

Scores are on all of MEN and on EWT's dev set. The last table times a step of the same batch with
its ids spread over tables of two sizes.
"""

import argparse
import sys
import timeit
from collections.abc import Iterator
from pathlib import Path

import torch
from measuring import argument_parser, job, lower_case, prepared, print_table, tokenised, train

from synvec.extend import GBOW, GSG, negative_sampling_losses
from synvec.optim import small_batches


class SkipGram(GSG):
    loss = GSG.loss


class BagOfWords(GBOW):
    loss = GBOW.loss


class Einsum(GSG):
    def loss(self, batch):
        contexts = self.rows(self.contexts, batch.contexts)
        targets = self.rows(self.words, batch.targets)[batch.owners]
        return negative_sampling_losses(torch.einsum("pd,ptd->pt", contexts, targets)).sum()


def copies(arguments: argparse.Namespace, corpus: list[str]) -> Iterator[list[str]]:
    for family, copy in (("gsg", "SkipGram"), ("gbow", "BagOfWords")):
        for subwords in ("false", "true"):
            common = f"model={family}", f"model.subwords={subwords}", "task=[men]", "logger=csv"
            common += (f"model.epochs={arguments.epochs}",)
            ways = [], [f"model._target_=own_loss.{copy}"]
            for way in ways:  # which compiles the kernels
                train(arguments, *common, *way, "corpus=toy", "task=[]", "model.epochs=1")
            runs = [train(arguments, *corpus, *common, *way) for way in ways]
            fused, own = (run.record["timings"]["train"] for run in runs)
            times = (f"{x:.1f}" for x in (fused, own, own / fused))
            yield [family, subwords, *times, *(f"{run.scores['men']:.3f}" for run in runs)]


def positions(arguments: argparse.Namespace, corpus: list[str]) -> Iterator[list[str]]:
    sys.path.insert(0, str(Path(__file__).parents[1] / "docs" / "example"))
    common = "model=gbow", "task=[men,google,pos]", "task.pos.split=dev", "logger=csv"
    for target in ("synvec.models.gbow.GBOW", "position_weights.PositionWeights"):
        run = train(arguments, *corpus, *common, f"model._target_={target}")
        scores = (f"{run.scores[task]:.3f}" for task in ("men", "google", "pos"))
        yield [target.rpartition(".")[2], f"{run.record['timings']['train']:.1f}", *scores]


def steps(arguments: argparse.Namespace, corpus: list[str]) -> Iterator[list[str]]:
    for name, words in (("SkipGram", 50_000), ("SkipGram", 1_000_000), ("Einsum", 50_000)):
        source = prepared(*job(arguments, *corpus, f"model._target_=own_loss.{name}"))
        source.build_model()
        model, batch = source.model, source.data.batch(0, 0)
        spread = words // len(model.words)
        batch = batch._replace(targets=batch.targets * spread, contexts=batch.contexts * spread)
        for table in ("words", "contexts"):
            model.add_table(table, words)
        step = model, model.update_rule.optimizer(model), batch
        times = timeit.repeat(lambda step=step: small_batches.train_on(*step), number=1, repeat=9)
        yield [name, f"{words:,}", f"{1000 * min(times):.0f}"]


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--lines", type=int, default=37_500, help="of the text")
    parser.add_argument("--epochs", type=int, default=10, help="of the copies")
    given = parser.parse_args()
    text = tokenised(lower_case(given, given.lines))
    header = "Model | Subwords | Fused, s | Own loss, s | Ratio | MEN, fused | MEN, own"
    print_table(header, copies(given, text))
    print_table("Model | Training, s | MEN | Google | POS", positions(given, text))
    print_table("Loss | Words | A step, ms", steps(given, text))
