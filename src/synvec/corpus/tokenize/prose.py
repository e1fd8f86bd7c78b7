"""Raw prose to tokenised lines: sentencex finds the sentences, and the language their words."""

import html
import re
import unicodedata
from functools import partial

import sentencex

from synvec.corpus.tokenize.pieces import ADDRESS, split_pieces
from synvec.normalize import ENGLISH, language_of

_TYPEWRITER = {"“": '"', "”": '"', "„": '"', "‘": "'", "’": "'", "…": "..."}
_TYPEWRITER |= {letters: unicodedata.normalize("NFKC", letters) for letters in "ﬀﬁﬂﬃﬄﬅﬆ"}
_INVISIBLE = re.compile(
    r"[\0-\x08\x0e-\x1b\x7f\xad\u061c\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)
_ODD_SPACES = [char for char in map(chr, range(0x3001)) if char.isspace() and char not in " \n"]
_ODD_SPACES.append("\u200b")
_SPACES = re.compile("  +")
_FINAL_STOP = re.compile(r"""\.(?<!\.\.)(?=[])}"'»› ]{0,8}$)""", re.MULTILINE)
_INNER_STOP = re.compile(r"[.!?] \w")
_MISSED_END = re.compile(r"""\.(["'»›)]{0,3}) (?=["'«‹(]?(\w+))""")
_QUOTE = re.compile(r"""(["«»]|\B'|'\B)""")
_ENTITY = re.compile(r"&(?:amp;)*(?:[a-z]{2,6}|#\d{2,6}|#x[\da-fA-F]{2,5});")
# Underscores for italics, as in `_very good_`, but not those of `@_user` or `__init__`.
_EMPHASIS = re.compile(r"""(?<![^\s"'(\[-])_(?=[^\s_])([^_\n]{0,500}[^\s_])_(?!\w)""")
# The marks in an address are hidden from sentencex, which would end a sentence in `Ana.Lee@`.
_HIDE_STOPS = str.maketrans(".?!", "\1\2\3")
_SHOW_STOPS = str.maketrans("\1\2\3", ".?!")
_SIGN_OF_ADDRESS = re.compile(r"[@/=]|www\.|WWW\.")


def tokenize_prose(text: str, language: str) -> str:
    """One sentence a line, with spaces between tokens. A line end always ends a sentence.

    Text that stops inside a line gives text that stops inside a sentence.
    """
    language = language_of(language) or ENGLISH
    lines = plain_lines(_typewritten(text))
    sentences = "\n".join([_split_sentences(x, language) if x[1:] else x for x in lines])
    return split_pieces(_FINAL_STOP.sub(" . ", sentences), language) + " "


def plain_lines(text: str) -> list[str]:
    """With composed accents, single spaces and no invisible characters."""
    text = _INVISIBLE.sub("", text)
    for space in _ODD_SPACES:
        text = text.replace(space, " ")
    lines = map(str.strip, _SPACES.sub(" ", text).split("\n"))
    return list(map(partial(unicodedata.normalize, "NFC"), lines))


def _typewritten(text: str) -> str:
    """Without typography or markup. The Treebank rules know only straight quotes."""
    text = _ENTITY.sub(_unescaped, text) if "&" in text else text
    for typographic, plain in _TYPEWRITER.items():
        text = text.replace(typographic, plain)
    return _EMPHASIS.sub(r"\1", text) if "_" in text else text


def _unescaped(entity: re.Match[str]) -> str:
    once = re.sub("&(amp;)+(?=.)", "&", entity[0])  # it may have been escaped again and again
    plain = html.unescape(once)
    return plain if len(plain) == 1 and plain.isprintable() else " " if plain.isspace() else once


def _split_sentences(line: str, language: str) -> str:
    has_address = _SIGN_OF_ADDRESS.search(line)
    if has_address:
        line = ADDRESS.sub(lambda address: address[0].translate(_HIDE_STOPS), line)
    found = sentencex.segment(language, line)
    sentences = "\n".join([_split_inside_quotes(sentence, language) for sentence in found])
    sentences = _MISSED_END.sub(partial(_split_if_end, language), sentences)
    return sentences.translate(_SHOW_STOPS) if has_address else sentences


def _split_if_end(language: str, stop: re.Match[str]) -> str:
    """Near a quotation mark or a bracket, sentencex misses ends that it finds without them."""
    word = stop.string[max(stop.start() - 40, 0) : stop.end(1)].split()[-1].strip("\"'«»‹›()[]")
    is_end = len(sentencex.segment(language, f"the {word} {stop[2]}")) > 1
    return f".{stop[1]}\n" if is_end else stop[0]


def _split_inside_quotes(sentence: str, language: str) -> str:
    """sentencex keeps a quotation whole, though it may run for a page; treebanks do not."""
    if not _INNER_STOP.search(sentence):
        return sentence
    parts = _QUOTE.split(sentence)
    return "".join("\n".join(sentencex.segment(language, part)) or part for part in parts)
