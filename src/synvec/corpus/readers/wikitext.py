"""Turn wiki markup into prose, keeping paragraphs, list items and the words of links.

Templates, tables, references, formulas, headings, images and categories go. A few passes of
regular expressions do this many times faster than a full parser of the markup would. Each begins
with a plain character, which lets the engine skip ahead.
"""

import html
import re
from collections.abc import Collection
from functools import partial

VERSION = 2  # in the corpus's key; raise it when the same markup starts to give other words

_GAP = "\0"  # stands where something was dropped; XML cannot hold it
_DROPPED_TAGS = (
    "ref|references|math|chem|ce|gallery|imagemap|timeline|score|graph|table|pre|source"
    "|syntaxhighlight|hiero|mapframe|maplink|categorytree|inputbox|indicator|includeonly"
    "|templatedata|style|script"
)
_BLOCK_TAGS = "br|hr|p|div|center|blockquote|poem|[uod]l|li|d[dt]|t[rdh]|caption|h[1-6]"
_COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)
_EMPTY_ELEMENT = re.compile(r"<(?!nowiki)\w[^<>]*/>")
_BLOCK_TAG = re.compile(rf"</?(?i:{_BLOCK_TAGS})\b[^<>]*>")
# In each of these three, the group is set for an opening mark.
_DROPPED_ELEMENT = re.compile(rf"<(?i:({_DROPPED_TAGS})\b[^<>]*|/(?:{_DROPPED_TAGS}) *)>")
_TEMPLATE = re.compile(r"\{(\{)|\}\}")
_TABLE = re.compile(r"\n(?:[:\0 ]*(\{)\||[\0 ]*\|\})")
_MEASURE = re.compile(r"\{\{(?i:convert|cvt)\|([\d.,]+)\|([^|{}]++)[^{}]*+\}\}")
_NUMBER = re.compile(r"\{\{ *(?i:formatnum) *:\s*+([^|{}]*+)[^{}]*+\}\}")
_INLINE_TEXT = re.compile(r"\{\{(?i:nowrap|lang\|[\w-]+)\|((?:[^|{}=\[]|\[\[[^\]{}]*+)++)\}\}")
_GAP_BETWEEN_WORDS = re.compile(r"\0(?<=[\w\]']\0)\0*(?=[\w\['])")
_VARIANTS = re.compile(r"-\{([^{}]*)\}-")  # of a wiki in several scripts, such as Chinese
_VARIANT_FLAGS = re.compile(r"\s*([A-Za-z; -]*)\|")
_FIRST_VARIANT = re.compile(r"(?:.*?=>)?\s*[a-z]{2,3}(?:-[A-Za-z]+)*\s*:([^;]*)", re.DOTALL)
_WEB_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]*+ *([^\[\]\n]*)\]")
_WEB_ADDRESS = re.compile(r"https?://[^\s\]|<]+")
# Whatever a wiki calls its categories, their links stand on lines of their own.
_LINE_OF_PREFIXED_LINKS = re.compile(r"\n(?: *\[\[[^\W\d]+:[^\s\[\]][^\[\]\n]*\]\])+ *(?=\n|\Z)")
_INNERMOST_LINK = re.compile(r"\[\[([^\[\]|]*+)(?:\|((?:[^\[\]]++|\[[^\[\]]*+\])*+))?\]\]")
_MEDIA_FILE = re.compile(
    r":.*\.(jpe?g|png|svg|gif|tiff?|xcf|og[agv]|web[mp]|pdf|djvu|mp[34g]|wav|flac|midi?) *$", re.I
)
_OTHER_WIKI = re.compile(r"([a-z]{2,3}(-[a-z]+)*|simple):")
_UNCLOSED_LINK = re.compile(r"\[\[(?:[^\[\]|\n]*\|(?:[\w =.]{1,12}\|)*)?")
_TAG = re.compile(r"</?[A-Za-z][^<>\n]*>|''+|__[^\W\d_]\w*?__")
_HEADING_OR_CELL = re.compile(r"\n *[=|!].*")
_LIST_MARK = re.compile(r"\n *(?:[*#:;]+|-{4,})")
_EMPTIED_BRACKETS = re.compile(r"[(（][ ,;，；]*[)）]")
_EMPTIED_OPENING = re.compile(r"\([ ,;]+")
_HIDDEN_NAMESPACES = {"file", "image", "media", "category"}  # these work in every language
_DEEPEST_LINKS = 3  # captions hold links, and even images


def strip_markup(markup: str, hidden_namespaces: Collection[str] = ()) -> str:
    """Return an article's prose.

    `hidden_namespaces` are the wiki's own words for files and categories, in lower case.
    """
    text = _COMMENT.sub("", "\n" + markup)
    text = _EMPTY_ELEMENT.sub(" ", text)
    text = _without_nested(_DROPPED_ELEMENT, text)
    text = _without_templates(_BLOCK_TAG.sub(" ", text))
    text = _VARIANTS.sub(_one_variant, text)
    text = _links_as_words(text, {*hidden_namespaces, *_HIDDEN_NAMESPACES})
    text = _TAG.sub("", text)
    text = _HEADING_OR_CELL.sub("\n", text)
    text = _LIST_MARK.sub("\n", text)
    text = _EMPTIED_BRACKETS.sub("", html.unescape(text))
    return _EMPTIED_OPENING.sub("(", text).strip()


def _without_templates(text: str) -> str:
    text = _NUMBER.sub(r"\1", text)
    text = _MEASURE.sub(r"\1 \2", text)
    text = _INLINE_TEXT.sub(r"\1", text)
    text = _without_nested(_TABLE, _without_nested(_TEMPLATE, text))
    return _GAP_BETWEEN_WORDS.sub(" ", text).replace(_GAP, "")


def _without_nested(marks: re.Pattern[str], text: str) -> str:
    """Drop all from each opening mark to its closing one. A mark without a partner goes alone."""
    parts = marks.split(text)
    kept = parts[:1]
    opened_at = []
    for opens, after in zip(parts[1::2], parts[2::2], strict=True):
        if opens:
            opened_at.append(len(kept))
        elif opened_at:
            del kept[opened_at.pop() :]
        kept.append(after)
    return _GAP.join(kept)


def _one_variant(rule: re.Match[str]) -> str:
    """Return the first form of `-{zh-cn:软件;zh-tw:軟體}-`, unless a flag hides it."""
    flags = _VARIANT_FLAGS.match(rule[1])
    if flags and {"H", "T", "D", "N", "-"} & set(flags[1].replace(";", " ").split()):
        return ""
    text = rule[1][flags.end() :] if flags else rule[1]
    first = _FIRST_VARIANT.match(text)
    return first[1].strip() if first else text


def _links_as_words(text: str, hidden_namespaces: Collection[str]) -> str:
    text = _WEB_ADDRESS.sub("", _WEB_LINK.sub(r"\1", text))
    text = _LINE_OF_PREFIXED_LINKS.sub("\n", text)
    for _ in range(_DEEPEST_LINKS):
        text = _INNERMOST_LINK.sub(partial(_shown_words, hidden_namespaces), text)
    return _UNCLOSED_LINK.sub("", text).replace("]]", "")


def _shown_words(hidden_namespaces: Collection[str], link: re.Match[str]) -> str:
    target, label = link.groups()
    if ":" not in target:
        return label or target
    if target.partition(":")[0].strip().lower() in hidden_namespaces or _MEDIA_FILE.search(target):
        return ""
    return label or ("" if _OTHER_WIKI.match(target) else target.lstrip(":"))
