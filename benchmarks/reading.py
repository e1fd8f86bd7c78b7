"""Tokens a second of the first reading of raw prose and of a Wikipedia dump.

    python benchmarks/reading.py --work /tmp/reading --prose en=english.txt.xz de=german.txt.xz
    python benchmarks/reading.py --work /tmp/reading --dump

Prose is made from tokenised lines, by closing up their punctuation and joining them into
paragraphs. The dump is gensim's excerpt of English Wikipedia, as bzip2, and gensim's `WikiCorpus`
reads the same file; it keeps no punctuation, numbers or sentences, so compare the seconds.

A source that is too short is repeated. Mere copies would flatter a reader that remembers words, so
each copy respells some rarer words, and the vocabulary grows with the square root of the size.
Our time is all of `encoding.py`'s "read and encode", with the start of the workers.
"""

import argparse
import bz2
import math
import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from encoding import stages

from synvec.disk.files import replacing
from synvec.disk.text import read_chunks, read_lines

NEVER_RESPELLED = 2_000
SENTENCES_A_PARAGRAPH = 4
SAMPLE = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
SAMPLE_TOKENS = 520_000
SPACE_TO_CLOSE = re.compile(r" (?=[,.;:!?)«]|'s |n't )|(?<=[(»]) ")
WORD = re.compile(r"([^\W\d_]+)([,.]?)")


def copies(text: str, count: int) -> Iterator[str]:
    yield text
    pieces = text.split(" ") if count > 1 else []
    rare = (piece for piece, _ in Counter(pieces).most_common()[NEVER_RESPELLED:])
    words = list(filter(None, map(WORD.fullmatch, rare)))
    for number in range(1, count):
        share, ending = math.sqrt(number + 1) - math.sqrt(number), "q" + chr(97 + number % 26)
        chosen = random.Random(number).sample(words, round(share * len(words)))
        new = {word[0]: word[1] + ending + word[2] for word in chosen}
        yield " ".join(map(new.get, pieces, pieces))


def write_prose(source: Path, out: Path, n_tokens: int) -> None:
    lines, paragraphs, size = read_lines(source), [], 0
    while size < n_tokens and (paragraph := " ".join(islice(lines, SENTENCES_A_PARAGRAPH))):
        size += (paragraph := paragraph.replace(" - ", "-")).count(" ") + 1
        paragraphs.append(SPACE_TO_CLOSE.sub("", paragraph) + "\n")
    with replacing(out) as draft, draft.open("w", encoding="utf-8") as stream:
        stream.writelines(copies("".join(paragraphs), math.ceil(n_tokens / size)))


def write_dump(out: Path, n_tokens: int) -> None:
    from gensim.test.utils import datapath

    xml = "".join(read_chunks(Path(datapath(SAMPLE))))
    start, end = xml.index("<page>"), xml.rindex("</mediawiki>")
    pages = copies(xml[start:end], math.ceil(n_tokens / SAMPLE_TOKENS))
    with replacing(out) as draft, bz2.open(draft, "wt", encoding="utf-8") as stream:
        stream.writelines([xml[:start], *pages, xml[end:]])


def time_synvec(name: str, overrides: list[str], arguments: argparse.Namespace) -> None:
    _, got = next(stages(overrides, arguments.work, arguments.threads))
    print_row(name, "synvec", got["tokens"], got["s"])


def time_gensim(dump: Path, processes: int) -> None:
    from gensim.corpora import WikiCorpus

    start = time.perf_counter()
    texts = WikiCorpus(str(dump), processes=processes, dictionary={}).get_texts()
    print_row("Dump", "gensim", sum(map(len, texts)), time.perf_counter() - start)


def print_row(name: str, reader: str, n_tokens: int, seconds: float) -> None:
    rate = n_tokens / seconds / 1e6
    print(f"| {name} | {reader} | {n_tokens:,} | {seconds:.1f} | {rate:.2f} |", flush=True)


def main(arguments: argparse.Namespace) -> None:
    print("| Input | Reader | Tokens | Seconds | M tokens a second |\n|---|---|--:|--:|--:|")
    for language, source in (given.split("=", 1) for given in arguments.prose):
        if not (path := arguments.work / f"{language}-{arguments.tokens}.txt").exists():
            write_prose(Path(source), path, arguments.tokens)
        settings = ["+corpus=text", f"corpus.path='{path}'", f"corpus.language={language}"]
        time_synvec(f"Prose, {language}", settings, arguments)
    if arguments.dump:
        if not (path := arguments.work / f"dump-{arguments.tokens}.xml.bz2").exists():
            write_dump(path, arguments.tokens)
        time_synvec("Dump", ["+corpus=wikipedia", f"corpus.path='{path}'"], arguments)
        time_gensim(path, arguments.threads)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--work", type=Path, required=True, help="folder for scratch files")
    parser.add_argument("--prose", nargs="*", default=[], metavar="LANGUAGE=FILE")
    parser.add_argument("--dump", action="store_true", help="also time a dump, beside gensim")
    parser.add_argument("--tokens", type=int, default=10_000_000)
    parser.add_argument("--threads", type=int, default=2)
    main(parser.parse_args())
