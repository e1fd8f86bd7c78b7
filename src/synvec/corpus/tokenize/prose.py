"""Raw prose to tokenised lines: sentencex finds the sentences, and NLTK their Treebank tokens."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

import sentencex

_BARRIER = "\0"  # in no text file, so it can stand between pieces that are tokenised together
_TYPEWRITER = {"“": '"', "”": '"', "„": '"', "‘": "'", "’": "'", "…": "..."}
_INVISIBLE = re.compile(r"[\0-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff]")
_FINAL_STOP = re.compile(r"""\.(?<!\.\.)(?=[])}"'» ]{0,8}$)""", re.MULTILINE)
_INNER_STOP = re.compile(r"[.!?] \w")
_QUOTE = re.compile(r"""(["«»]|\B'|'\B)""")
_FOREIGN_PUNCTUATION = re.compile("[¡¿।॥。！？，、؟،]")
_LINE_ENDS = re.compile(r"\n\s*")


def tokenize_prose(text: str, language: str) -> str:
    """One sentence a line, with spaces between tokens. A line end always ends a sentence.

    Text that stops inside a line gives text that stops inside a sentence.
    """
    lines = [_split_sentences(line, language) for line in _typewritten(text).split("\n")]
    sentences = _FINAL_STOP.sub(" . ", "\n".join(lines))
    pieces = _FOREIGN_PUNCTUATION.sub(r" \g<0> ", sentences).replace("\n", " \n ").split(" ")
    tokens = _tokenize_each({*pieces} - {"\n"}) | {"\n": "\n"}
    return " ".join(map(tokens.__getitem__, pieces)) + " "


def unwrap(chunks: Iterable[str]) -> Iterator[str]:
    """Join the lines of each paragraph, where blank lines stand between paragraphs."""
    waiting = ""  # line ends, until it is known whether more follow
    for chunk in chunks:
        text = waiting + chunk
        words = text.rstrip()
        waiting = "\n" * min(text.count("\n", len(words)), 2) or text[len(words) :][:1]
        yield _LINE_ENDS.sub(lambda ends: " " if ends[0].count("\n") == 1 else "\n", words)
    yield "\n"


def plain_paragraph(line: str) -> str:
    """With composed accents, single spaces and no invisible characters."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", line)).split())


def _typewritten(text: str) -> str:
    """The Treebank rules know only straight quotes."""
    for typographic, plain in _TYPEWRITER.items():
        text = text.replace(typographic, plain)
    return text


def _split_sentences(line: str, language: str) -> str:
    sentences = sentencex.segment(language, plain_paragraph(line))
    return "\n".join(_split_inside_quotes(sentence, language) for sentence in sentences)


def _split_inside_quotes(sentence: str, language: str) -> str:
    """sentencex keeps a quotation whole, though it may run for a page; treebanks do not."""
    if not _INNER_STOP.search(sentence):
        return sentence
    parts = _QUOTE.split(sentence)
    return "".join("\n".join(sentencex.segment(language, part)) or part for part in parts)


def _tokenize_each(pieces: set[str]) -> dict[str, str]:
    """Treebank rules do not look past a space, so each distinct piece is tokenised once."""
    from nltk.tokenize import NLTKWordTokenizer

    tokens = NLTKWordTokenizer().tokenize(f" {_BARRIER} ".join(["", *pieces, ""]))
    text = " ".join(tokens).replace("``", '"').replace("''", '"')  # as UD writes quotes
    return dict(zip(pieces, text.split(_BARRIER)[1:-1], strict=True))
