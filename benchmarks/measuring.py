"""What the benchmark scripts share."""

import argparse
import contextlib
import io
import lzma
import os
import re
import shutil
import subprocess
import sys
import time
import timeit
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import synvec

# What the peers do by default, where ours differ.
AS_PEERS = "context.window=5", "model.subsample=1e-4", "postprocess.center=false"


def argument_parser(description: str) -> argparse.ArgumentParser:
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=description, formatter_class=formatter)
    parser.add_argument("--work", type=Path, required=True, help="folder for scratch files")
    parser.add_argument("--text", type=Path, required=True, help="one tokenised sentence a line")
    parser.add_argument("--threads", type=int, default=2)
    return parser


def lower_case(arguments: argparse.Namespace, lines: int | None = None) -> Path:
    """The text as a plain file in lower case, which every peer can read."""
    out = arguments.work / f"{arguments.text.stem}-{lines or 'all'}.txt"
    if not out.exists():
        out.parent.mkdir(parents=True, exist_ok=True)
        opener = lzma.open if arguments.text.suffix == ".xz" else open
        with opener(arguments.text, "rt", encoding="utf-8") as stream:
            out.write_text("".join(islice(stream, lines)).lower(), "utf-8")
    return out


def tokenised(path: Path) -> list[str]:
    return ["corpus=text", f"corpus.path='{path}'", "corpus.tokenizer=whitespace"]


def job(arguments: argparse.Namespace, *overrides: str) -> list[str]:
    """A job's overrides; a later one replaces an earlier one of the same key."""
    given = [f"output_dir={arguments.work}", f"threads={arguments.threads}", "task=[]"]
    given += ["++unknown=skip", *overrides]  # as the outside scorer and the peers' papers do
    return list({override.partition("=")[0]: override for override in given}.values())


def train(arguments: argparse.Namespace, *overrides: str) -> synvec.Run:
    with contextlib.redirect_stdout(io.StringIO()):
        return synvec.train(*job(arguments, *overrides))


def prepared(*overrides: str) -> Any:
    """A job's source of vectors, with its data ready."""
    from synvec.config.composing import invoke
    from synvec.jobs.pipeline import assemble

    parts = assemble(*invoke("train", overrides))
    parts.read_corpus()
    parts.prepare_source()
    return parts.source


def train_afresh(arguments: argparse.Namespace, *overrides: str) -> dict[str, Any]:
    """The record of a job that really trained. Its run is then deleted."""
    run = train(arguments, *overrides)
    record = run.record
    shutil.rmtree(run.path)
    return record


def timed(
    *command: Any, stdin: Path | None = None, stdout: Path | None = None, **options: Any
) -> float:
    """The wall-clock seconds of a program."""
    with contextlib.ExitStack() as files:
        source = files.enter_context(stdin.open("rb")) if stdin else subprocess.DEVNULL
        sink = files.enter_context(stdout.open("wb")) if stdout else subprocess.DEVNULL
        start = time.perf_counter()
        streams = {"stdin": source, "stdout": sink, "stderr": subprocess.DEVNULL}
        subprocess.run([str(part) for part in command], check=True, **streams, **options)
        return time.perf_counter() - start


def measured(*command: object) -> tuple[float, float]:
    """A program's seconds, and its peak MiB."""
    start, silent = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen(list(map(str, command)), stdout=silent, stderr=silent)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def outside_scores(scorer: Path, vectors: Path, *options: str) -> dict[str, str]:
    """From a Python script that is not ours, and that prints names and scores in turn."""
    command = [sys.executable, scorer, vectors, *options]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return dict(re.findall(r"(\w+) (-?\d\.\d+)", printed))


def matmul_rate(threads: int, size: int = 3000) -> float:
    """The ceiling: operations a second of a large float32 matmul, torch's or NumPy's if faster."""
    import torch
    from threadpoolctl import threadpool_limits

    torch.set_num_threads(threads)
    tensor = torch.randn(size, size)
    array = tensor.numpy()
    with threadpool_limits(threads):
        seconds = timeit.repeat(lambda: tensor @ tensor, number=1, repeat=8)
        seconds += timeit.repeat(lambda: array @ array, number=1, repeat=8)
    return 2 * size**3 / min(seconds)


def memory_rate(threads: int, size: int = 2**27) -> float:
    """The bytes a second that an update in place reads and writes, far outside any cache."""
    import torch

    torch.set_num_threads(threads)
    values = torch.zeros(size)
    return 2 * values.nbytes / min(timeit.repeat(lambda: values.add_(1), number=1, repeat=8))


def glove_counts(programs: Path, text: Path, work: Path, memory_gb: float) -> dict[str, float]:
    """Run Stanford's preparation at window 5 and minimum count 10, and time each program."""
    programs, memory = programs.resolve(), ("-memory", memory_gb)
    steps = {
        "vocab_count": (("-min-count", 10), text, "vocabulary.txt"),
        "cooccur": (("-vocab-file", "vocabulary.txt", "-window-size", 5, *memory), text, "cells"),
        "shuffle": (memory, work / "cells", "shuffled"),
    }
    seconds = {
        name: timed(programs / name, *options, stdin=source, stdout=work / out, cwd=work)
        for name, (options, source, out) in steps.items()
    }
    (work / "cells").unlink()
    return seconds


def print_table(header: str, rows: Iterable[Iterable[Any]]) -> None:
    print(f"\n| {header} |\n|---|{'--:|' * header.count('|')}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
