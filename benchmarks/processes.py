"""Several processes beside one, on SGNS at minimum count 1, 300 wide and two epochs.

time     two real processes of one thread each, beside one process with two threads
scores   MEN by the number of processes, with the ranks as threads of this process
project  eight GPUs at 1.7M words: the bytes and passes are measured, the rates are given
"""

import argparse
import shutil
import time
from typing import Any

import torch
from measuring import AS_PEERS, argument_parser, job, print_table, tokenised, train
from simulated_ranks import on_ranks, simulate
from torch.utils._python_dispatch import TorchDispatchMode

from synvec.config.composing import compose
from synvec.data.bags import keep_probabilities
from synvec.jobs.scoring import Scoring
from synvec.optim.merging import FULL_MERGE_STEPS, Merger

WORDS, WIDTH, TOKENS, GPUS = 1_700_000, 304, 500_000, 8
CONTEXTS, TARGETS = 6, 6  # of a bag: a shrinking window of 5; its word and five negatives


def sgns(arguments: argparse.Namespace, *overrides: str) -> list[str]:
    size = f"model.dim={arguments.dim}", f"corpus.min_count={arguments.min_count}"
    quiet = "logger=csv", "trainer.enable_progress_bar=false"
    common = *tokenised(arguments.text), "model=sgns", "model.epochs=2", "task=[men]", "threads=1"
    return job(arguments, *AS_PEERS, *common, *size, *quiet, *arguments.set, *overrides)


def time_processes(arguments: argparse.Namespace) -> None:
    def measure(*overrides: str) -> tuple[float, float, float]:
        start = time.perf_counter()
        run = train(arguments, *sgns(arguments, *overrides))
        found = run.record["metrics"]["train/seconds"], time.perf_counter() - start
        score = run.scores["men"] or float("nan")
        shutil.rmtree(run.path)
        return *found, score

    measure("+trainer.max_steps=1")  # prepares the corpus, and compiles the kernels
    found = {"one, two threads": measure("threads=2")}
    found["two, one thread each"] = measure("trainer=ddp_cpu")
    one = found["one, two threads"]
    rows = (
        (name, f"{steps:.1f}", f"{steps / one[0]:.2f}", f"{whole:.1f}", f"{score:.3f}")
        for name, (steps, whole, score) in found.items()
    )
    print_table("Processes | Training, s | Ratio | Whole job, s | MEN", rows)


def score_processes(arguments: argparse.Namespace) -> None:
    def measure(size: int) -> list[Any]:
        overrides = sgns(arguments)
        model, optimizer = simulate(size, overrides)[0]
        config, vectors = compose("train", overrides), model.word_vectors()
        scores = (Scoring(config, split=x).scores_of(vectors)["men"] for x in ("dev", "test"))
        tokens = model.data.corpus.n_tokens * model.data.epochs / size
        sent = optimizer.merger.reduced_bytes / tokens
        return [size, *(f"{x:.3f}" for x in scores), f"{sent:.0f}"]

    rows = map(measure, arguments.processes)
    print_table("Processes | MEN dev | MEN test | Bytes a rank's token", rows)


class Traffic(TorchDispatchMode):
    """Counts the bytes that torch's operations read and write, as if nothing were cached."""

    bytes = 0

    def __torch_dispatch__(self, operation: Any, _: Any, given: Any = (), named: Any = None) -> Any:
        result = operation(*given, **named or {})
        inputs = [x.nbytes for x in given if isinstance(x, torch.Tensor)]
        name = operation.__name__.partition(".")[0]
        if name in ("index_select", "index"):  # these touch only the rows that they name
            self.bytes += 2 * result.nbytes
        elif name in ("index_copy_", "index_add_", "index_fill_"):
            self.bytes += 2 * sum(inputs[1:])
        elif isinstance(result, torch.Tensor) and not operation.is_view:
            self.bytes += sum(inputs) + result.nbytes
        return result


def count_passes() -> float:
    """The bytes that a rank reads and writes in its own memory for each byte that it merges."""

    def rank(group: Any) -> float:
        merger, tables = Merger(), [torch.randn(16_000, WIDTH) for _ in range(2)]
        merger.group = group
        merger.snapshot(tables, [], [16_000] * 2)
        for step in (1000, 1001):  # the second has its estimate of the curvature already
            merger.schedule([torch.ones(16_000), torch.ones(16_000)], 0.025)
            merger.merged_bytes = 0
            with Traffic() as traffic:
                merger.merge(step + 1, ends_epoch=False)
        return traffic.bytes / merger.merged_bytes

    return on_ranks(2, rank)[0]


def count_rows() -> float:
    """The rows that are merged at a mean step, where words follow Zipf's law."""
    counts = 1 / torch.arange(1, WORDS + 1, dtype=torch.float64)
    kept = (
        counts / counts.sum() * torch.from_numpy(keep_probabilities((counts * 1e8).numpy(), 1e-4))
    )
    noise = counts**0.75 / (counts**0.75).sum() * kept.sum() * (TARGETS - 1)
    means = [x.float() * TOKENS * GPUS for x in (kept, kept + noise)]

    def rank(group: Any) -> float:  # one rank stands for all: only their total uses matter
        merger, tables = Merger(), [torch.zeros(WORDS, 1) for _ in means]
        merger.group = group
        merger.snapshot(tables, [], [WORDS] * 2)
        steps = FULL_MERGE_STEPS
        for step in range(1, steps + 1):
            merger.schedule([CONTEXTS * torch.poisson(mean) for mean in means], 0.025)
            merger.merge(step, ends_epoch=False)
        return merger.merged_bytes / 4 / steps

    torch.manual_seed(0)
    return rank(torch.distributed.ProcessGroupGloo(torch.distributed.HashStore(), 0, 1))


def project(arguments: argparse.Namespace) -> None:
    def measure() -> list[Any]:
        rows, passes = count_rows(), count_passes()
        sent = 4 * (rows * WIDTH + 2 * WORDS)  # the counts of uses travel too
        memory_ms = sent * passes / arguments.memory_gbs / 1e6
        link_ms = [2 * (GPUS - 1) / GPUS * sent / rate / 1e6 for rate in arguments.link_gbs]
        fixed_ms = arguments.kernel_ms + arguments.fixed_ms
        gains = (GPUS * arguments.kernel_ms / (fixed_ms + memory_ms + ms) for ms in link_ms)
        figures = f"{rows:,.0f}", f"{sent / TOKENS:,.0f}", f"{passes:.1f}"
        return [*figures, *(f"{gain:.1f}×" for gain in gains)]

    links = " | ".join(f"At {rate:g} GB/s" for rate in arguments.link_gbs)
    header = f"Rows a step | Bytes a token | Passes | {links}"
    print_table(header, [measure()])


if __name__ == "__main__":
    parts = {"time": time_processes, "scores": score_processes, "project": project}
    parser = argument_parser(__doc__)
    add = parser.add_argument
    add("--parts", nargs="+", choices=parts, default=list(parts))
    add("--processes", nargs="+", type=int, default=[1, 2, 4, 8], help="each takes 2 GB")
    add("--dim", type=int, default=300)
    add("--min-count", type=int, default=1)
    add("--set", nargs="+", default=[], help="further overrides, such as model=gbow")
    add("--kernel-ms", type=float, default=8, help="one GPU's time for a step of 500K tokens")
    add("--fixed-ms", type=float, default=0.5, help="for a merge's launches and its wait")
    add("--memory-gbs", type=float, default=2500, help="a GPU's memory bandwidth")
    add("--link-gbs", nargs="+", type=float, default=[350, 20], help="all-reduce bus bandwidth")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    for part in arguments.parts:
        parts[part](arguments)
