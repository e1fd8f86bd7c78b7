"""A user's own losses beside the fused kernel, on an idle machine.

    python benchmarks/own_loss.py --work /tmp/bench --text english.txt.xz

The copies use the batch's own sums and products, and the last loss plain torch. The profile gives
the shares of that loss's time that torch's slowest operations take.
"""

import argparse
import time
from collections.abc import Iterator

import torch
from measuring import (
    argument_parser,
    job,
    lower_case,
    prepared,
    print_table,
    tokenised,
    train_afresh,
)

from synvec.extend import GBOW, GSG, negative_sampling_losses
from synvec.optim import small_batches


class SkipGram(GSG):
    loss = GSG.loss


class BagOfWords(GBOW):
    loss = GBOW.loss


class PlainTorch(GBOW):
    def loss(self, batch):
        contexts = self.rows(self.contexts, batch.contexts)
        sums = contexts.new_zeros(len(batch.targets), self.dim).index_add(0, batch.owners, contexts)
        means = sums / batch.offsets.diff().clamp(min=1)[:, None]
        scores = torch.einsum("bd,btd->bt", means, self.rows(self.words, batch.targets))
        return negative_sampling_losses(scores).sum()


def times(arguments: argparse.Namespace, common: list[str]) -> Iterator[list[str]]:
    def seconds(*overrides: str) -> float:
        train_afresh(arguments, *common, *overrides, "+trainer.max_steps=1")  # compiles kernels
        return train_afresh(arguments, *common, *overrides)["timings"]["train"]

    for family, names in (("gsg", ["SkipGram"]), ("gbow", ["BagOfWords", "PlainTorch"])):
        fused = seconds(f"model={family}")
        for name in names:
            own = seconds(f"model={family}", f"model._target_=own_loss.{name}")
            yield [name, *(f"{x:.1f}" for x in (fused, own, own / fused))]


def slowest_operations(arguments: argparse.Namespace, common: list[str]) -> Iterator[list[str]]:
    own = "model=gbow", "model._target_=own_loss.PlainTorch", "threads=1"
    source = prepared(*job(arguments, *common, *own))
    source.build_model()
    step = source.model, source.model.update_rule.optimizer(source.model), source.data.batch(0, 0)
    small_batches.train_on(*step)
    all_threads = torch.profiler._ExperimentalConfig(profile_all_threads=True)
    with torch.profiler.profile(experimental_config=all_threads) as profile:
        start = time.perf_counter()
        small_batches.train_on(*step)
        microseconds = 1e6 * (time.perf_counter() - start)
    operations = sorted(profile.key_averages(), key=lambda each: -each.self_cpu_time_total)
    for operation in operations[:4]:
        yield [operation.key, f"{operation.self_cpu_time_total / microseconds:.0%}"]


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--lines", type=int, default=37_500, help="of the text")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--dim", type=int, default=50)
    given = parser.parse_args()
    settings = [f"model.epochs={given.epochs}", f"model.dim={given.dim}", "logger=csv"]
    settings += tokenised(lower_case(given, given.lines))
    print_table("Loss | Fused, s | Own loss, s | Ratio", times(given, settings))
    print_table("Operation of PlainTorch | Share", slowest_operations(given, settings))
