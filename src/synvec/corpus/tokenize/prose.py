"""Turn raw prose into tokenised lines: unwrap it, clean it, and find its sentences and words."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

import sentencex

from synvec.corpus.tokenize.words import ADDRESS, split_pieces
from synvec.normalize import ENGLISH, language_of

_TYPEWRITER = {"“": '"', "”": '"', "„": '"', "‘": "'", "’": "'", "…": "..."}
_TYPEWRITER |= {letters: unicodedata.normalize("NFKC", letters) for letters in "ﬀﬁﬂﬃﬄﬅﬆ"}
INVISIBLE = re.compile(
    r"[\0-\x08\x0e-\x1b\x7f\u00ad\u061c\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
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

_LINE_ENDS = re.compile(r"\n\s*")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
_BROKEN = re.compile(r"\b([^\W\d_]+)([-\xad]) ?\n[ \t]*([^\W\d_]+)")
_HAS_BROKEN = re.compile(r"[-\xad] ?\n")
_UNFINISHED = re.compile(r"\w{0,99}[-\xad]\Z")
_COMPOUNDING = ("well", "self", "non", "half", "ill")
_CONJUNCTIONS = ("and", "or", "und", "oder")  # as in `pre- and post-war`


def tokenize_prose(text: str, language: str) -> str:
    """Return one sentence a line, with spaces between tokens.

    A line end always ends a sentence. Text that stops inside a line stops inside a sentence.
    """
    language = language_of(language) or ENGLISH
    lines = plain_lines(_typewritten(text))
    sentences = "\n".join([_split_sentences(line, language) for line in lines])
    return split_pieces(_FINAL_STOP.sub(" . ", sentences), language) + " "


def plain_lines(text: str) -> list[str]:
    """Return the lines with composed accents, single spaces and no invisible characters."""
    text = INVISIBLE.sub("", text)
    for space in _ODD_SPACES:
        text = text.replace(space, " ")
    lines = map(str.strip, _SPACES.sub(" ", text).split("\n"))
    return list(map(partial(unicodedata.normalize, "NFC"), lines))


def _typewritten(text: str) -> str:
    """Remove typography and markup, since the rules for words know only straight quotes."""
    text = _ENTITY.sub(_unescaped, text)
    for typographic, plain in _TYPEWRITER.items():
        text = text.replace(typographic, plain)
    return _EMPHASIS.sub(r"\1", text) if "_" in text else text


def _unescaped(entity: re.Match[str]) -> str:
    once = re.sub("&(amp;)+(?=.)", "&", entity[0])  # it may have been escaped again and again
    plain = html.unescape(once)
    if plain.isspace():
        return " "
    return plain if len(plain) == 1 and plain.isprintable() else once


def _split_sentences(line: str, language: str) -> str:
    if len(line) < 2:
        return line
    has_address = _SIGN_OF_ADDRESS.search(line)
    if has_address:
        line = ADDRESS.sub(lambda address: address[0].translate(_HIDE_STOPS), line)
    found = sentencex.segment(language, line)
    sentences = "\n".join([_split_inside_quotes(sentence, language) for sentence in found])
    sentences = _MISSED_END.sub(partial(_split_if_end, language), sentences)
    return sentences.translate(_SHOW_STOPS) if has_address else sentences


def _split_if_end(language: str, stop: re.Match[str]) -> str:
    """End a sentence where sentencex would, were it not for a quotation mark or a bracket."""
    word = stop.string[max(stop.start() - 40, 0) : stop.end(1)].split()[-1].strip("\"'«»‹›()[]")
    is_end = len(sentencex.segment(language, f"the {word} {stop[2]}")) > 1
    return f".{stop[1]}\n" if is_end else stop[0]


def _split_inside_quotes(sentence: str, language: str) -> str:
    """Split a quotation into sentences, as treebanks do. sentencex keeps it whole."""
    if not _INNER_STOP.search(sentence):
        return sentence
    parts = _QUOTE.split(sentence)
    return "".join("\n".join(sentencex.segment(language, part)) or part for part in parts)


def unwrap(chunks: Iterable[str]) -> Iterator[str]:
    """Join the lines of each paragraph, and the words broken there. A blank line ends one."""
    waiting = ""  # line ends and a broken word, until it is known what follows
    seen: Counter[str] = Counter()
    for chunk in chunks:
        text = waiting + chunk
        words = text.rstrip()
        waiting = "\n" * min(text.count("\n", len(words)), 2) or text[len(words) :][:1]
        if unfinished := _UNFINISHED.search(words, len(words) - 100):
            words, waiting = words[: unfinished.start()], unfinished[0] + waiting
        if _HAS_BROKEN.search(words):
            seen.update(_WORD.findall(_BROKEN.sub(" ", words).lower()))
            words = _BROKEN.sub(lambda parts: _mended(parts[1], parts[2], parts[3], seen), words)
        yield _LINE_ENDS.sub(lambda ends: " " if ends[0].count("\n") == 1 else "\n", words)
    yield waiting.rstrip() + "\n"


def _mended(first: str, hyphen: str, second: str, seen: Counter[str]) -> str:
    """Spell a broken word as the text does elsewhere, or as a compound if both halves occur."""
    left, right = first.lower(), second.lower()
    if hyphen != "-" or seen[left + right] > seen[f"{left}-{right}"]:
        return first + second
    if right in _CONJUNCTIONS:
        return f"{first}- {second}"
    is_compound = seen[f"{left}-{right}"] or (seen[left] and seen[right]) or left in _COMPOUNDING
    is_name = second[0].isupper() and not first.isupper()
    return f"{first}-{second}" if is_compound or is_name else first + second
