"""Words a second of `synvec parse`, for each number of threads.

    python benchmarks/parsing.py prose.txt --work /tmp/parsing parser=spacy

Arguments of the form key=value go to the command.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from synvec.corpus.parsers.shards import ShardFolder

COLUMNS = (
    "Threads",
    "Words",
    "Seconds",
    "Words a second, whole command",
    "Words a second, one worker's parsing",
    "Largest process, MiB",
    "Bytes a word on disk",
)


def main() -> None:
    arguments = parse_arguments()
    arguments.work.mkdir(parents=True, exist_ok=True)
    rows = [COLUMNS, ["---:"] * len(COLUMNS)]
    for threads in arguments.threads:
        with tempfile.TemporaryDirectory(dir=arguments.work) as scratch:
            rows.append(measure(arguments, threads, Path(scratch)))
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("text", type=Path, help="a text file, plain or compressed")
    parser.add_argument("overrides", nargs="*", help="such as parser=spacy parser.model=NAME")
    parser.add_argument("--work", type=Path, required=True, help="a folder for scratch files")
    parser.add_argument("--sentences", type=int, default=20_000, help="how many to parse")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    return parser.parse_intermixed_args()


def measure(arguments: argparse.Namespace, threads: int, scratch: Path) -> list[str]:
    folder = ShardFolder(scratch / "parsed")
    settings = {
        "corpus.path": arguments.text,
        "corpus.max_sentences": arguments.sentences,
        "threads": threads,
        "output_dir": scratch,
        "out": folder.path,
    }
    overrides = [f"{key}={value}" for key, value in settings.items()]
    seconds, peak_mib = run_parse(["corpus=text", *overrides, *arguments.overrides])
    counts = folder.total_counts()
    size = sum(shard.stat().st_size for shard in folder.path.glob("*.conllu.gz"))
    figures = [counts.words, seconds, counts.words / seconds, counts.words / counts.seconds]
    whole = [f"{figure:,.0f}" for figure in (threads, *figures, peak_mib)]
    return [*whole, f"{size / counts.words:.1f}"]


def run_parse(overrides: list[str]) -> tuple[float, float]:
    """Seconds with start-up, reading and writing, and the peak memory of any one process."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "synvec", "parse", *overrides])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("synvec parse failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


if __name__ == "__main__":
    main()
