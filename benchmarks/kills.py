"""Kill real training commands at random moments, and check that nothing is lost.

    python benchmarks/kills.py --work /tmp/bench --text english.txt.xz

Each model trains on one thread, once unbroken and once under SIGKILL, saving at every step so
that many kills land inside a write. The two must end with the same vectors, bit for bit.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measuring import argument_parser, job, lower_case, print_table, tokenised, train

MODELS = ("gsg", "gbow", "glove", "sgns", "ssg", "cwindow", "won", "lstmlm")
SMALL = "model.dim=32", "model.hidden=32", "model.epochs=4", "threads=1"


def stamps(folder: Path) -> list[int]:
    return [file.stat().st_mtime_ns for file in folder.glob("runs/*/checkpoints/last.ckpt")]


def kill_once(overrides: list[str], folder: Path, delay: float) -> tuple[bool, bool]:
    """Whether the job was still running, and whether it was writing a checkpoint."""
    command = [sys.executable, "-m", "synvec", "train", *overrides, "checkpoint_seconds=0"]
    before = stamps(folder)
    # The job gets a W&B service of its own: ours would outlive it, and keep its run open.
    variables = {name: value for name, value in os.environ.items() if name != "WANDB_SERVICE"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, env=variables, **quiet)
    while process.poll() is None and stamps(folder) == before:
        time.sleep(0.002)
    time.sleep(delay)
    process.kill()
    return process.wait() == -signal.SIGKILL, any(folder.glob("runs/*/checkpoints/.*.partial"))


def rows(arguments: argparse.Namespace) -> Iterator[list[object]]:
    draw, corpus = random.Random(0), tokenised(lower_case(arguments, 6000))
    for number, model in enumerate(MODELS):
        whole, killed = (arguments.work / f"{name}-{model}" for name in ("whole", "killed"))
        settings = *corpus, *SMALL, f"model={model}"
        overrides = job(arguments, *settings, f"output_dir={killed}")
        delays = [draw.uniform(0, 0.3) for _ in range(number, arguments.kills, len(MODELS))]
        kills = np.sum([kill_once(overrides, killed, delay) for delay in delays], axis=0)
        runs = [train(arguments, *settings, f"output_dir={folder}") for folder in (whole, killed)]
        yield [model, *kills, np.array_equal(*(run.vectors.matrix for run in runs))]
        for folder in (whole, killed):
            shutil.rmtree(folder)


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--kills", type=int, default=20)
    print_table("Model | Kills | Inside a write | Identical vectors", rows(parser.parse_args()))
