"""How far `shift` and `axis` can be trusted, and how fast `shift` and phrases are.

    python benchmarks/questions.py --work /tmp/bench --text speeches.csv.xz [--parts planted ...]

The text is a table with the columns `year`, `president` and `text`. Rates are at p <= 0.05, over
the speeches of 1860 to 1900 and since 1946, and over words that occur 20 times in each period.

planted: the speeches are dealt at random into two groups of the periods' sizes. In one group, 20
other words are each replaced by a tested one, which changes it. Vectors are trained on the result.

alarms: how many words are flagged where no group truly differs. A confounded party has a speech
with a chance of 0.8 in the early period, and of 0.2 in the late one.

controlled: the changes are planted in one party. The vectors are those of the unchanged text.

coverage: how often the interval from a random part of the speeches covers all the speeches' score.

speed, phrases: the larger text is ten copies, each with one word in a hundred respelt.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import argument_parser, measured, print_table, train

import synvec
from synvec.config.building import build
from synvec.config.composing import compose
from synvec.corpus.steps.phrases import found_phrases, is_word
from synvec.corpus.tokenize.prose import tokenize_prose
from synvec.disk.store import CacheEntry, Store

TESTED, PLANTED = 310, 20
WITHIN = "within=year", "bins=[1860,1901,2030]"
TEN_PERIODS = "by=year", "bins=[1790,1813,1836,1859,1882,1905,1928,1951,1974,1997,2022]"
arguments = argparse.Namespace()  # of the command line


@cache
def speeches() -> pd.DataFrame:
    """Each text has a tokenised sentence on each line."""
    table = pd.read_csv(arguments.text)
    return table.assign(text=[tokenize_prose(text, "en").lower() for text in table.text])


def two_periods() -> pd.DataFrame:
    return speeches().query("1860 <= year <= 1900 or year >= 1946")


@cache
def eligible() -> list[str]:
    """The words that occur 20 times in each period, but for the 100 commonest."""
    table = two_periods()
    early, late = (
        Counter(" ".join(own).split()) for _, own in table.text.groupby(table.year > 1900)
    )
    common = {word for word, _ in (early + late).most_common(100)}
    return sorted({w for w, n in (early & late).items() if n >= 20 and w.isalpha()} - common)


def saved(table: pd.DataFrame, name: str) -> list[str]:
    table.to_csv(path := arguments.work / f"{name}.csv", index=False)
    return ["corpus=table", f"corpus.path={path}", "corpus.tokenizer=whitespace"]


def trained(corpus: list[str]) -> list[str]:
    """The keys of a question to vectors that are trained on the corpus."""
    run = train(arguments, *corpus, "logger=csv", *arguments.set)
    return [f"vectors={run.path}", f"output_dir={arguments.work}", f"threads={arguments.threads}"]


@cache
def vectors() -> list[str]:
    return trained(saved(speeches(), "speeches"))


def shift(keys: list[str], words: list[str], *more: str) -> pd.DataFrame:
    found = synvec.shift(*keys, "by=group", f"words=[{','.join(words)}]", *more)
    return found.drop_duplicates("word")


def with_changes(table: pd.DataFrame, words: list[str]) -> pd.DataFrame:
    """Plant a change in the first words, in the documents whose `group` is true."""
    replaced = dict(zip(words[TESTED:], words[:PLANTED], strict=False))
    texts = [" ".join(replaced.get(x, x) for x in text.split(" ")) for text in table.text]
    return table.assign(text=np.where(table.group, texts, table.text))


def rates(found: pd.DataFrame, words: list[str]) -> list[float]:
    changed, flagged = found.word.isin(words[:PLANTED]), found.p <= 0.05
    return [flagged[changed].mean(), flagged[~changed].mean(), changed[:PLANTED].mean()]


def summary(name: str, deals: list[list[float]]) -> list[str]:
    """Each rate's mean over the deals, and its range."""
    columns = np.transpose(deals)
    return [name, *(f"{x.mean():.1%} ({x.min():.1%} to {x.max():.1%})" for x in columns)]


def generators() -> Iterator[np.random.Generator]:
    return map(np.random.default_rng, range(arguments.deals))


def confounded(table: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    return table.assign(group=random.random(len(table)) < np.where(table.year <= 1900, 0.8, 0.2))


def planted() -> Iterator[list[str]]:
    table, deals = two_periods(), []
    for random in generators():
        words = random.permutation(eligible()).tolist()
        dealt = table.assign(group=random.permutation((table.year <= 1900).to_numpy()))
        corpus = saved(with_changes(dealt, words), "planted")
        deals.append(rates(shift([*trained(corpus), *corpus], words[:TESTED]), words))
    yield summary("Random groups", deals)


def controlled() -> Iterator[list[str]]:
    deals: dict[str, list] = {"No confound": [], "Confounded, within periods": []}
    for random in generators():
        words = random.permutation(eligible()).tolist()
        party = confounded(two_periods(), random)
        shuffled = party.assign(group=random.permutation(party.group))
        for own, table, more in zip(deals.values(), (shuffled, party), ((), WITHIN), strict=True):
            corpus = saved(with_changes(table, words), "controlled")
            own.append(rates(shift([*vectors(), *corpus], words[:TESTED], *more), words))
    return (summary(name, own) for name, own in deals.items())


def in_rows(table: pd.DataFrame, size: int) -> pd.DataFrame:
    """Cut each text into rows of `size` sentences."""
    sentences = [text.split("\n") for text in table.text]
    rows = [["\n".join(own[n : n + size]) for n in range(0, len(own), size)] for own in sentences]
    return table.assign(text=rows).explode("text")


def unchanged(random: np.random.Generator) -> Iterator[tuple]:
    """Yield corpora in which no group truly differs: a name, a table, and a question's keys."""
    table = two_periods().rename_axis("speech").reset_index()
    posts = in_rows(table, 5)
    posts["group"] = random.random(len(posts)) < 0.5
    copied = posts.sample(frac=0.1, random_state=random)
    yield "Posts, a tenth of them five times", pd.concat([posts, *[copied] * 4])

    dealt = table.assign(group=random.random(len(table)) < 0.5)
    cut = pd.concat([dealt[dealt.group], in_rows(dealt[~dealt.group], 5)])
    yield "Rows cut unequally, unit=speech", cut, "unit=speech"

    party = confounded(table, random)
    yield "Confounded party, within periods", party, *WITHIN
    yield "Confounded party, with no control", party

    first_years = table.groupby("president").year.min().reset_index()
    parties = confounded(first_years, random).set_index("president").group
    terms = table.assign(group=table.president.map(parties))
    keys = "unit=president", "within=year", "bins=50"
    yield "Confounded presidents, some in two strata", terms, *keys

    yield "Ten random groups", table.assign(group=random.permutation(len(table)) % 10)

    few = table.assign(group=random.permutation(len(table)) < 12)
    samples = in_rows(few[~few.group], 1).sample(frac=0.2, random_state=random)
    unequal = pd.concat([few[few.group], samples])
    yield "12 speeches, against a fifth of each other", unequal, "unit=speech"


def alarms() -> Iterator[list[str]]:
    deals: dict[str, list] = {}
    for random in generators():
        for name, table, *keys in unchanged(random):
            counts = [Counter(" ".join(own).split()) for _, own in table.text.groupby(table.group)]
            words = [word for word in eligible()[::2] if sum(word in own for own in counts) > 1]
            found = shift([*vectors(), *saved(table, "alarms")], words, *keys, "permutations=199")
            deals.setdefault(name, []).append([(found.p <= 0.05).mean()])
    return (summary(name, own) for name, own in deals.items())


def coverage() -> Iterator[list[str]]:
    table, random = speeches(), np.random.default_rng(0)
    parts = {f"part{n}": random.random(len(table)) for n in range(arguments.deals)}
    keys = *vectors(), *saved(table.assign(**parts), "parts"), "poles=[he:she,man:woman]"
    keys += (f"words=[{','.join(eligible()[::4])}]", "permutations=19")
    whole = synvec.axis(*keys).score.repeat(2).array
    for share in (0.15, 0.5):
        groups = (f"groups=[{part}<{share},{part}>={1 - share}]" for part in parts)
        found = pd.concat([synvec.axis(*keys, own).assign(whole=whole) for own in groups]).dropna()
        covered = found.whole.between(found.low, found.high).mean()
        width = (found.high - found.low).median()
        yield [f"{share:.0%}", f"{len(found):,}", f"{covered:.1%}", f"{width:.3f}"]


@cache
def grown(copies: int) -> tuple[list[str], CacheEntry]:
    """A corpus of so many copies, which has been read, as training would have read it."""
    table, random = pd.concat([speeches()] * copies), np.random.default_rng(0)
    texts = []
    for number, text in enumerate(table.text):
        words = text.split(" ")
        for place in random.choice(len(words), len(words) // 100 if copies > 1 else 0):
            if words[place].isalpha():
                words[place] += f"x{number % 9}"
        texts.append(" ".join(words))
    corpus = saved(table.assign(text=texts), f"speeches-{copies}")
    store = Store(arguments.work / "prepared")
    return corpus, build(compose("train", corpus).corpus).transcript(store, arguments.threads)


def speed() -> Iterator[list[str]]:
    command = sys.executable, "-m", "synvec", "shift", *vectors(), *TEN_PERIODS
    measured(*command, "words=[tax]")  # which compiles the kernels
    for copies in arguments.copies:
        seconds, peak = measured(*command, *grown(copies)[0], f"min_count={20 * copies}")
        yield [str(copies), f"{seconds:.1f}", f"{peak:,.0f}"]


def phrases() -> Iterator[list[str]]:
    return ([str(copies), *found_by_both(copies)] for copies in arguments.copies)


def found_by_both(copies: int) -> list[str]:
    """Both sides get the text as tokens, find the phrases, and join them throughout."""
    from gensim.models.phrases import Phrases

    corpus, transcript = grown(copies)
    text = build(compose("train", corpus).corpus)
    (folder := Path(arguments.work, f"phrases-{time.time_ns()}")).mkdir()
    start = time.perf_counter()
    ours = found_phrases(text.rules.normalization, 5, 10).build(transcript, folder)["phrases"]
    seconds = time.perf_counter() - start
    if copies > 1:
        return [f"{seconds:.2f}", f"{len(ours):,}", "", ""]
    sentences = [line.split() for text in speeches().text for line in text.split("\n")]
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


RATES = "Planted changes found | Unchanged words flagged | Planted among the first 20"
PARTS = {
    planted: f"Groups | {RATES}",
    alarms: "Corpus | Unchanged words flagged",
    controlled: f"Party | {RATES}",
    coverage: "Share of the speeches | Intervals | Covering | Median width",
    speed: "Copies | shift by ten periods, s | Peak MiB",
    phrases: "Copies | Phrases, s | Found | Times gensim's speed | Differing",
}

if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--parts", nargs="+", default=[part.__name__ for part in PARTS])
    parser.add_argument("--deals", type=int, default=4)
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--set", nargs="*", default=[], help="overrides of the training")
    parser.parse_args(namespace=arguments)
    arguments.work.mkdir(parents=True, exist_ok=True)
    for part, header in PARTS.items():
        if part.__name__ in arguments.parts:
            print_table(header, part())
