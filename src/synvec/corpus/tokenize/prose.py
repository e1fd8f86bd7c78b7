"""Raw prose to tokenised lines: sentencex finds the sentences, and the language their words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import partial

import sentencex

from synvec.corpus.tokenize.pieces import split_pieces
from synvec.normalize import ENGLISH, language_of

_TYPEWRITER = {"“": '"', "”": '"', "„": '"', "‘": "'", "’": "'", "…": "..."}
_INVISIBLE = re.compile(r"[\0-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff]")
_ODD_SPACES = [char for char in map(chr, range(0x3001)) if char.isspace() and char not in " \n"]
_SPACES = re.compile("  +")
_FINAL_STOP = re.compile(r"""\.(?<!\.\.)(?=[])}"'» ]{0,8}$)""", re.MULTILINE)
_INNER_STOP = re.compile(r"[.!?] \w")
_QUOTE = re.compile(r"""(["«»]|\B'|'\B)""")
_LINE_ENDS = re.compile(r"\n\s*")


def tokenize_prose(text: str, language: str) -> str:
    """One sentence a line, with spaces between tokens. A line end always ends a sentence.

    Text that stops inside a line gives text that stops inside a sentence.
    """
    language = language_of(language) or ENGLISH
    lines = plain_lines(_typewritten(text))
    sentences = "\n".join([line and _split_sentences(line, language) for line in lines])
    return split_pieces(_FINAL_STOP.sub(" . ", sentences), language) + " "


def unwrap(chunks: Iterable[str]) -> Iterator[str]:
    """Join the lines of each paragraph, where blank lines stand between paragraphs."""
    waiting = ""  # line ends, until it is known whether more follow
    for chunk in chunks:
        text = waiting + chunk
        words = text.rstrip()
        waiting = "\n" * min(text.count("\n", len(words)), 2) or text[len(words) :][:1]
        yield _LINE_ENDS.sub(lambda ends: " " if ends[0].count("\n") == 1 else "\n", words)
    yield "\n"


def plain_lines(text: str) -> list[str]:
    """With composed accents, single spaces and no invisible characters."""
    text = _INVISIBLE.sub("", text)
    for space in _ODD_SPACES:
        text = text.replace(space, " ")
    lines = map(str.strip, _SPACES.sub(" ", text).split("\n"))
    return list(map(partial(unicodedata.normalize, "NFC"), lines))


def _typewritten(text: str) -> str:
    """The Treebank rules know only straight quotes."""
    for typographic, plain in _TYPEWRITER.items():
        text = text.replace(typographic, plain)
    return text


def _split_sentences(line: str, language: str) -> str:
    sentences = sentencex.segment(language, line)
    return "\n".join([_split_inside_quotes(sentence, language) for sentence in sentences])


def _split_inside_quotes(sentence: str, language: str) -> str:
    """sentencex keeps a quotation whole, though it may run for a page; treebanks do not."""
    if not _INNER_STOP.search(sentence):
        return sentence
    parts = _QUOTE.split(sentence)
    return "".join("\n".join(sentencex.segment(language, part)) or part for part in parts)
