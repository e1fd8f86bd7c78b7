"""Wiki markup to prose: keeps paragraphs, list items and the words of links.

Templates, tables, references, formulas, headings, images and categories go. A few passes of
regular expressions do this many times faster than a full parser of the markup would.
"""

import html
import re
from collections.abc import Collection
from functools import partial

_DROPPED_TAGS = (
    "ref|references|math|chem|ce|gallery|imagemap|timeline|score|graph|table|pre|source"
    "|syntaxhighlight"
)
_COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)
_EMPTY_ELEMENT = re.compile(r"<\w[^<>]*/>")
_DROPPED_ELEMENT = re.compile(
    rf"(?P<open><(?:{_DROPPED_TAGS})\b[^<>]*>)|</(?:{_DROPPED_TAGS}) *>", re.I
)
_MEASURE = re.compile(r"\{\{[Cc]onvert\|([\d.,]+)\|([^|{}]+)[^{}]*\}\}")
_INLINE_TEXT = re.compile(r"\{\{(?:[Nn]owrap|[Ll]ang\|[\w-]+)\|([^|{}=]+)\}\}")
_TEMPLATE = re.compile(r"(?P<open>\{\{)|\}\}")
_TABLE = re.compile(r"(?P<open>\n[: ]*\{\|)|\n *\|\}")
_WEB_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]*+ *([^\[\]\n]*)\]|https?://[^\s\]|<]+")
_INNERMOST_LINK = re.compile(r"\[\[([^\[\]|]*)(?:\|([^\[\]]*))?\]\]")
_MEDIA_FILE = re.compile(r":.*\.(jpe?g|png|svg|gif|tiff?|og[gv]|webm|pdf) *$", re.IGNORECASE)
_OTHER_WIKI = re.compile(r"([a-z]{2,3}(-[a-z]+)*|simple):")
_TAG = re.compile(r"</?[A-Za-z][^<>\n]*>|__[A-Z]+__|''+")
_HEADING_OR_CELL = re.compile(r"\n *[=|!].*")
_LIST_MARK = re.compile(r"\n[*#:;]+|\n-{4,}")
_EMPTIED_BRACKETS = re.compile(r"\([ ,;]*\)|(?<=\()[ ,;]+")
_HIDDEN_NAMESPACES = {"file", "image", "media", "category"}  # these work in every language


def strip_markup(markup: str, hidden_namespaces: Collection[str] = ()) -> str:
    """`hidden_namespaces` are the wiki's own words for files and categories, in lower case."""
    text = _EMPTY_ELEMENT.sub(" ", _COMMENT.sub("", "\n" + markup))
    text = _without_nested(_DROPPED_ELEMENT, text)
    text = _INLINE_TEXT.sub(r"\1", _MEASURE.sub(r"\1 \2", text))
    text = _without_nested(_TABLE, _without_nested(_TEMPLATE, text))
    text = _links_as_words(_WEB_LINK.sub(r"\1", text), {*hidden_namespaces, *_HIDDEN_NAMESPACES})
    text = _LIST_MARK.sub("\n", _HEADING_OR_CELL.sub("\n", _TAG.sub("", text)))
    return _EMPTIED_BRACKETS.sub("", html.unescape(text)).strip()


def _without_nested(marks: re.Pattern[str], text: str) -> str:
    """Drop all from each opening mark to its closing one. A mark without a partner goes alone."""
    kept, opened_at, position = [], [], 0
    for mark in marks.finditer(text):
        kept.append(text[position : mark.start()])
        position = mark.end()
        if mark["open"]:
            opened_at.append(len(kept))
        elif opened_at:
            del kept[opened_at.pop() :]
    return "".join([*kept, text[position:]])


def _links_as_words(text: str, hidden_namespaces: Collection[str]) -> str:
    shown = partial(_shown_words, hidden_namespaces)
    return _INNERMOST_LINK.sub(shown, _INNERMOST_LINK.sub(shown, text))  # captions hold links


def _shown_words(hidden_namespaces: Collection[str], link: re.Match[str]) -> str:
    target, label = link.groups()
    namespace, colon, _ = target.partition(":")
    if colon and (namespace.strip().lower() in hidden_namespaces or _MEDIA_FILE.search(target)):
        return ""
    return label or ("" if _OTHER_WIKI.match(target) else target.lstrip(":"))
