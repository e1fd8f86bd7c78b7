"""Token F1 of the splitting of prose, against the gold tokens of UD treebanks.

    python benchmarks/tokens.py zh_gsdsimp-ud-test.conllu de_gsd-ud-test.conllu ...

Each file's name begins with its language, as UD's do. Every `# text` line is split by itself, and
a token is right if it starts and ends where a gold one does, as in the CoNLL 2018 shared task. A
multiword token, such as French `du`, counts once, as it is written. "English rules" is the same
text with `corpus.language` left at `en`.
"""

import argparse
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, groupby, pairwise
from pathlib import Path

from synvec.corpus.tokenize.prose import tokenize_prose
from synvec.disk.text import read_lines


def gold_sentences(path: Path) -> Iterator[tuple[str, list[str]]]:
    for is_sentence, lines in groupby(read_lines(path), bool):
        text, tokens, covered = "", [], 0
        for line in lines if is_sentence else []:
            if line.startswith("# text ="):
                text = line.partition("=")[2].strip()
            elif not line.startswith("#"):
                numbers, form = line.split("\t")[:2]
                if "." not in numbers and int(numbers.split("-")[0]) > covered:
                    tokens.append(form)
                    covered = int(numbers.split("-")[-1])
        if text:
            yield text, tokens


@cache
def size(token: str) -> int:
    """Without spaces, and spelt as the splitting spells it: `…` has three characters."""
    return len("".join(tokenize_prose(token, "und").split()))


def spans(tokens: list[str]) -> set[tuple[int, int]]:
    return set(pairwise([0, *accumulate(map(size, tokens))]))


def token_f1(sentences: list[tuple[str, list[str]]], language: str) -> float:
    found = [tokenize_prose(text, language).split() for text, _ in sentences]
    pairs = list(zip(map(spans, found), (spans(gold) for _, gold in sentences), strict=True))
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def main_script(sentences: list[tuple[str, list[str]]]) -> str:
    letters = (letter for text, _ in sentences for letter in text if letter.isalpha())
    name = Counter(unicodedata.name(letter).split()[0] for letter in letters).most_common(1)[0][0]
    return "Han" if name == "CJK" else name.title()


def main(paths: list[Path]) -> None:
    print("| Treebank | Script | Tokens | Token F1 | English rules |\n|---|---|--:|--:|--:|")
    for path in paths:
        sentences, language = list(gold_sentences(path)), path.name.partition("_")[0]
        n_tokens = sum(len(gold) for _, gold in sentences)
        print(
            f"| {path.name.partition('-')[0]} | {main_script(sentences)} | {n_tokens:,} "
            f"| {token_f1(sentences, language):.3f} | {token_f1(sentences, 'en'):.3f} |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("treebanks", type=Path, nargs="+", help="CoNLL-U files of UD")
    main(parser.parse_args().treebanks)
