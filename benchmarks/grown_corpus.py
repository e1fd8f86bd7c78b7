"""Grow a corpus to any size, such that its vocabulary and its distinct pairs grow as well.

Plain repetition would add neither. The first copy is the source itself. In each further copy k:

- a random share sqrt(k + 1) - sqrt(k) of the words beyond the 2,000 commonest gets a spelling of
  its own (`telescope` becomes `telescope~3`). So the vocabulary grows with the square root of the
  size, as Heaps' law says of real text.
- half of the tokens beyond the 100 commonest words give way to a random word within a tenth of
  their frequency rank. That keeps the Zipf curve and makes pairs that never stood together.

Sentence lengths and trees stay as they are. The result is for timing only: it is not language.

    python benchmarks/grown_corpus.py english.txt.xz grown.txt --tokens 200_000_000
    python benchmarks/grown_corpus.py english-parsed.conllu.xz grown.conllu --tokens 20_000_000
"""

import argparse
import itertools
import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from synvec.disk.files import replacing
from synvec.disk.text import read_lines

NEVER_SWAPPED, NEVER_RESPELLED = 100, 2_000
TOKENS_A_WRITE = 1 << 18

Token = tuple[str, str]  # the text between the word before and this one, and the word


class Source:
    """A corpus as each token's frequency rank, and the text that stands before it."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        words, gaps = (defaultdict(itertools.count().__next__) for _ in range(2))
        word_ids, gap_ids = array("i"), array("i")
        for gap, word in tokens:
            word_ids.append(words[word])
            gap_ids.append(gaps[gap])
        self.closing = gap  # the last token has no word, and only ends the last sentence
        by_rank = np.argsort(-np.bincount(word_ids[:-1]), kind="stable")
        self.words = np.array(list(words), object)[by_rank]
        self.ranks = np.argsort(by_rank).astype(np.int32)[word_ids[:-1]]
        self.gaps = np.array(list(gaps), object)[gap_ids[:-1]]

    def copy(self, number: int, max_tokens: int) -> Iterator[str]:
        random = np.random.default_rng(number)
        words, size = self._respelled(number, random), min(max_tokens, len(self.ranks))
        for start in range(0, size, TOKENS_A_WRITE):
            span = slice(start, min(start + TOKENS_A_WRITE, size))
            ranks = self._swapped(self.ranks[span], random) if number else self.ranks[span]
            yield "".join(np.column_stack([self.gaps[span], words[ranks]]).ravel().tolist())

    def _respelled(self, number: int, random: np.random.Generator) -> np.ndarray:
        is_new = random.random(len(self.words)) < math.sqrt(number + 1) - math.sqrt(number)
        is_new[:NEVER_RESPELLED] = False
        return np.where(is_new, self.words + f"~{number}", self.words) if number else self.words

    def _swapped(self, ranks: np.ndarray, random: np.random.Generator) -> np.ndarray:
        nearby = (ranks * random.uniform(0.9, 1.1, len(ranks))).astype(np.int32)
        swaps = (ranks >= NEVER_SWAPPED) & (nearby < len(self.words))
        return np.where(swaps & (random.random(len(ranks)) < 0.5), nearby, ranks)


def text_tokens(lines: Iterable[str]) -> Iterator[Token]:
    gap = ""
    for words in filter(None, map(str.split, lines)):
        yield from zip(itertools.chain([gap], itertools.repeat(" ")), words, strict=False)
        gap = "\n"
    yield gap, ""


def conllu_tokens(lines: Iterable[str]) -> Iterator[Token]:
    gap = ""
    for line in lines:
        number, _, rest = line.partition("\t")
        if number.isdigit():
            form, _, rest = rest.partition("\t")
            yield f"{gap}{number}\t", form
            gap = f"\t{rest}\n"
        else:
            gap += f"{line}\n"
    yield gap.rstrip("\n") + "\n\n", ""


def grow(source_path: Path, out: Path, n_tokens: int) -> None:
    """The last copy stops at the first sentence end at or after `n_tokens`."""
    is_conllu = ".conllu" in source_path.suffixes
    source = Source((conllu_tokens if is_conllu else text_tokens)(read_lines(source_path)))
    with replacing(out) as draft, draft.open("w", encoding="utf-8") as stream:
        for number, done in enumerate(range(0, n_tokens, len(source.ranks))):
            size, closing = _to_sentence_end(source, n_tokens - done, "\n\n" if is_conllu else "\n")
            stream.writelines(itertools.chain(source.copy(number, size), [closing]))


def _to_sentence_end(source: Source, size: int, mark: str) -> tuple[int, str]:
    for end in range(size, len(source.ranks)):
        if mark in source.gaps[end]:
            return end, source.gaps[end].partition(mark)[0] + mark
    return len(source.ranks), source.closing


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", type=Path, help="tokenised lines, or a .conllu file")
    parser.add_argument("out", type=Path)
    parser.add_argument("--tokens", type=int, default=200_000_000)
    arguments = parser.parse_args()
    grow(arguments.source, arguments.out, arguments.tokens)
