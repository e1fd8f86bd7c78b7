"""How far `shift` and `axis` can be trusted, and how fast `shift` and phrases are.

    python benchmarks/questions.py --work /tmp/bench --text speeches.csv.xz [--parts planted ...]

The text is a table with the columns `year` and `text`.

planted: the speeches of 1860 to 1900 and since 1946 are dealt at random into two groups of those
sizes. The tested words occur 20 times in each period. In one group, 20 other such words are each
replaced by a tested one, which changes that word. Vectors are trained on the result.

coverage: how often the interval from a random part of the speeches covers all the speeches' score.
"""

import argparse
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.models.phrases import Phrases
from measuring import argument_parser, print_table, train

import synvec
from synvec.config.building import build
from synvec.config.composing import compose
from synvec.corpus.steps.phrases import found_phrases, is_word
from synvec.corpus.tokenize.prose import tokenize_prose
from synvec.disk.store import Store

TESTED, PLANTED = 310, 20
PERIODS = "groups=[year<=1900,year>=1946]"


def speeches(arguments: argparse.Namespace) -> pd.DataFrame:
    table = pd.read_csv(arguments.text)
    return table.assign(text=[tokenize_prose(text, "en").lower() for text in table.text])


def saved(arguments: argparse.Namespace, table: pd.DataFrame, name: str) -> list[str]:
    table.to_csv(path := arguments.work / f"{name}.csv", index=False)
    return ["corpus=table", f"corpus.path={path}", "corpus.tokenizer=whitespace"]


def planted(arguments: argparse.Namespace) -> Iterator[list[str]]:
    table = speeches(arguments).query("1860 <= year <= 1900 or year >= 1946")
    early = (table.year <= 1900).to_numpy()
    counts = [Counter(" ".join(table.text[own]).split()) for own in (early, ~early)]
    common = {word for word, _ in (counts[0] + counts[1]).most_common(100)}
    eligible = [w for w, n in (counts[0] & counts[1]).items() if n >= 20 and w.isalpha()]
    for deal in range(arguments.deals):
        random = np.random.default_rng(deal)
        words = random.permutation(sorted(set(eligible) - common)).tolist()
        tested, replaced = words[:TESTED], dict(zip(words[TESTED:], words[:PLANTED], strict=False))
        dealt = table.assign(group=random.permutation(early))
        dealt.loc[dealt.group, "text"] = [
            " ".join(replaced.get(token, token) for token in text.split(" "))
            for text in dealt.text[dealt.group]
        ]
        run = train(arguments, *saved(arguments, dealt, "planted"), "logger=csv", *arguments.set)
        keys = f"vectors={run.path}", f"output_dir={arguments.work}", "by=group"
        found = synvec.shift(*keys, f"words=[{','.join(tested)}]")
        changed, flagged = found.word.isin(replaced.values()), found.p <= 0.05
        shares = flagged[changed].mean(), flagged[~changed].mean(), changed[:PLANTED].mean()
        yield [str(deal), *(f"{share:.1%}" for share in shares)]


def coverage(arguments: argparse.Namespace) -> Iterator[list[str]]:
    table, random = speeches(arguments), np.random.default_rng(0)
    parts = {f"part{n}": random.random(len(table)) for n in range(arguments.deals)}
    run = train(arguments, *saved(arguments, table.assign(**parts), "parts"), *arguments.set)
    words = [w for w in run.vectors.words[100:2000:6] if w.isalpha()]
    keys = f"vectors={run.path}", f"output_dir={arguments.work}", f"words=[{','.join(words)}]"
    keys += ("poles=[he:she,man:woman]",)
    whole = synvec.axis(*keys).score
    for share in (0.15, 0.5):
        groups = (f"groups=[{part}<{share},{part}>={1 - share}]" for part in parts)
        found = pd.concat(
            [synvec.axis(*keys, own).assign(whole=whole.repeat(2).array) for own in groups]
        )
        found = found.dropna()
        covered = found.whole.between(found.low, found.high).mean()
        yield [
            f"{share:.0%}",
            f"{len(found):,}",
            f"{covered:.1%}",
            f"{(found.high - found.low).median():.3f}",
        ]


def measured(*arguments: str) -> list[str]:
    start, silent = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen(
        [sys.executable, "-m", "synvec", *arguments], stdout=silent, stderr=silent
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return [f"{time.perf_counter() - start:.1f}", f"{usage.ru_maxrss / 1024:,.0f}"]


def speed(arguments: argparse.Namespace) -> Iterator[list[str]]:
    """The larger text is ten copies, each with one word in a hundred respelt."""
    table, random = speeches(arguments), np.random.default_rng(0)
    run = train(arguments, *saved(arguments, table, "speeches-1"), *arguments.set)
    for copies in (1, 10):
        texts = (text.split(" ") for text in chain(*[table.text] * copies))
        grown = pd.concat([table] * copies)
        if copies > 1:
            grown["text"] = [
                " ".join(
                    f"{w}x{n % 9}" if x < 0.01 and w.isalpha() else w
                    for w, x in zip(own, random.random(len(own)), strict=True)
                )
                for n, own in enumerate(texts)
            ]
        corpus = saved(arguments, grown, f"speeches-{copies}")
        shift = "shift", f"vectors={run.path}", *corpus, f"output_dir={arguments.work}", PERIODS
        shift += (f"min_count={20 * copies}",)
        measured(*shift)  # which reads the text, as training would have
        yield [str(copies), *measured(*shift), *phrases(arguments, corpus, grown, copies == 1)]


def phrases(
    arguments: argparse.Namespace, corpus: list[str], table: pd.DataFrame, with_gensim: bool
) -> list[str]:
    """Both sides get the text as tokens, find the phrases, and join them throughout."""
    text = build(compose("train", corpus).corpus)
    transcript = text.transcript(Store(arguments.work / "prepared"), arguments.threads)
    (folder := Path(arguments.work, f"phrases-{time.time_ns()}")).mkdir()
    start = time.perf_counter()
    ours = found_phrases(text.rules.normalization, 5, 10).build(transcript, folder)["phrases"]
    seconds = time.perf_counter() - start
    if not with_gensim:
        return [f"{seconds:.2f}", f"{len(ours):,}", "", ""]
    sentences = [line.split() for text in table.text for line in text.split("\n")]
    start = time.perf_counter()
    model = Phrases(sentences, min_count=5, threshold=10, delimiter=" ").freeze()
    for sentence in sentences:
        model[sentence]
    peer = time.perf_counter() - start
    theirs = {p for p in model.phrasegrams if all(map(is_word, p.split()))}
    return [
        f"{seconds:.2f}",
        f"{len(ours):,}",
        f"{peer / seconds:.1f}",
        str(len(theirs ^ set(ours))),
    ]


PARTS = {
    planted: "Deal | Planted changes found | Unchanged words flagged | Planted among the first 20",
    coverage: "Share of the speeches | Intervals | Covering | Median width",
    speed: "Copies | shift, s | Peak MiB | Phrases, s | Found | Times gensim's speed | Differing",
}

if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--parts", nargs="+", default=[part.__name__ for part in PARTS])
    parser.add_argument("--deals", type=int, default=4)
    parser.add_argument("--set", nargs="*", default=[], help="overrides of the training")
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    for part, header in PARTS.items():
        if part.__name__ in given.parts:
            print_table(header, part(given))
