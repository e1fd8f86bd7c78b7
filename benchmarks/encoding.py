"""Tokens a second and peak memory of preparing a corpus, at two sizes.

    python benchmarks/encoding.py --work /tmp/encoding \\
        --text english.txt.xz --conllu english-parsed.conllu.xz --wiki-sample

Each source is grown to each size by `grown_corpus.py` and kept, uncompressed, in the work folder:
200M tokens take 1.1 GB as text and 8 GB as CoNLL-U. Each row is measured in a process of its own.
"Read and encode" is all of a first run: hashing the file, reading it, and writing both stages to
disk. "Encode again" changes the minimum count, so it repeats the hashing and the second stage.
Imports happen before the clock starts, and count as memory.
"""

import argparse
import multiprocessing
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

CONF = Path(__file__).resolve().parents[1] / "conf"
STAGES = {"read and encode": 5, "encode again": 10}  # and the minimum count of each
HEADER = (
    "Corpus | Stage | Tokens | Vocabulary | Seconds | M tokens a second | Time ratio | Peak MiB"
)


def measure(overrides: list[str], store: Path, threads: int) -> dict[str, Any]:
    from hydra import compose, initialize_config_dir

    from synvec.config.building import build
    from synvec.corpus.encode.spans import as_strings
    from synvec.corpus.encode.type_table import TypeTable
    from synvec.disk.store import Store

    with initialize_config_dir(str(CONF), version_base="1.3"):
        corpus = build(compose(overrides=overrides).corpus)
    TypeTable().ids(as_strings(["warm", "up"]))
    start = time.perf_counter()
    encoded = corpus.prepare(Store(store), needs="words", parser=None, threads=threads)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # bytes on macOS, else KiB
    mib = peak / 2 ** (20 if sys.platform == "darwin" else 10)
    return {"tokens": encoded.n_tokens, "words": len(encoded.vocabulary), "s": seconds, "mib": mib}


def stages(overrides: list[str], work: Path, threads: int) -> Iterator[tuple[str, dict[str, Any]]]:
    store = work / "prepared"
    shutil.rmtree(store, ignore_errors=True)
    for stage, min_count in STAGES.items():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            settings = [*overrides, f"corpus.min_count={min_count}"]
            yield stage, process.submit(measure, settings, store, threads).result()
    shutil.rmtree(store)


def grown(source: Path, out: Path, size: int) -> Path:
    if not out.exists():
        script = Path(__file__).with_name("grown_corpus.py")
        subprocess.run([sys.executable, script, source, out, f"--tokens={size}"], check=True)
    return out


def cases(arguments: argparse.Namespace) -> Iterator[tuple[str, list[str]]]:
    readers = {"text": ["corpus.tokenizer=whitespace"], "conllu": []}
    for kind, settings in readers.items():
        for size in arguments.sizes if (source := getattr(arguments, kind)) else []:
            path = grown(source, arguments.work / f"grown-{size}.{kind}", size)
            yield kind, [f"+corpus={kind}", f"corpus.path='{path}'", *settings]
    if arguments.wiki_sample:
        yield "wiki_sample", ["+corpus=wiki_sample"]


def main(arguments: argparse.Namespace) -> None:
    print(f"| {HEADER} |\n|---|---|{'--:|' * 6}")
    at_first_size: dict[tuple[str, str], float] = {}
    for kind, overrides in cases(arguments):
        for stage, got in stages(overrides, arguments.work, arguments.threads):
            ratio = got["s"] / at_first_size.setdefault((kind, stage), got["s"])
            print(
                f"| {kind} | {stage} | {got['tokens']:,} | {got['words']:,} | {got['s']:.1f} "
                f"| {got['tokens'] / got['s'] / 1e6:.2f} | {ratio:.1f} | {got['mib']:,.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--work", type=Path, required=True, help="folder for scratch files")
    parser.add_argument("--text", type=Path, help="one tokenised sentence a line")
    parser.add_argument("--conllu", type=Path, help="a parsed corpus")
    parser.add_argument("--wiki-sample", action="store_true", help="a dump, with raw prose")
    parser.add_argument("--sizes", type=int, nargs="+", default=[20_000_000, 200_000_000])
    parser.add_argument("--threads", type=int, default=2)
    main(parser.parse_args())
