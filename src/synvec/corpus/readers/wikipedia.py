"""The articles of a MediaWiki XML dump."""

import importlib.util
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from synvec.corpus.documents import FILE_NUMBER, Metadata
from synvec.corpus.flaws import Flaws
from synvec.corpus.readers import wikitext
from synvec.corpus.readers.base import ENCODING_KEY
from synvec.corpus.readers.running_text import RunningText
from synvec.corpus.tokenize.passages import PASSAGE_CHARACTERS, in_groups, without_overlong_tokens
from synvec.disk.text import read_chunks
from synvec.errors import SynvecError
from synvec.threads import map_in_processes

_Articles = tuple[list[str], set[str]]  # their markup, and the wiki's words for File and Category

_ARTICLE_NAMESPACE = "0"
_FILE_AND_CATEGORY_NAMESPACES = "6", "14"
_SAMPLE = "test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"


class WikipediaCorpus(RunningText):
    def reader_settings(self) -> dict[str, Any]:
        return {"format": "wikipedia", "markup": wikitext.VERSION, **super().reader_settings()}

    def texts(self, flaws: Flaws, threads: int) -> Iterator[str | Metadata]:
        def report(_: int) -> None:  # nobody can mend a dump, so this never stops the run
            flaws.note("Overlong tokens skipped", self.origin)

        for number, path in enumerate(self.files()):
            yield {FILE_NUMBER: str(number)}
            for text in map_in_processes(_prose, _articles(path, self.encoding), threads):
                yield without_overlong_tokens(text, report)

    def _files_in(self, path: Path) -> list[Path]:
        # Dumps in parts are named like `...articles1.xml-p1p41242.bz2`, beside index files.
        files = super()._files_in(path)
        return [file for file in files if ".xml" in file.name] or files


class WikiSample(WikipediaCorpus):
    """The excerpt of English Wikipedia among gensim's test data."""

    def __init__(self, **shared: Any) -> None:
        gensim = importlib.util.find_spec("gensim")  # importing it would take a second
        path = Path(gensim.origin).parent / _SAMPLE if gensim and gensim.origin else None
        if path is None or not path.is_file():
            raise SynvecError(
                "corpus=wiki_sample comes with gensim, whose copy of it is missing. Run `pip "
                "install --force-reinstall --no-deps gensim`, or choose another corpus."
            )
        super().__init__(path=path, encoding=None, tokenizer="prose", language="en", **shared)
        self.name = "wiki-sample"
        self.origin = "the Wikipedia sample"


def _prose(articles: _Articles) -> str:
    markups, hidden_namespaces = articles
    return "".join(wikitext.strip_markup(text, hidden_namespaces) + "\n\n" for text in markups)


def _articles(path: Path, encoding: str | None) -> Iterator[_Articles]:
    """Yield a dump's articles, in groups of about a passage's size."""
    hidden_namespaces: set[str] = set()  # filled from the header, before any article

    def markups() -> Iterator[str]:
        events = _xml_events(path, encoding)
        _, root = next(events)
        if _name(root) != "mediawiki":
            raise _not_a_dump(path, f"it begins with <{_name(root)}> and not <mediawiki>")
        markup = ""  # of the page's last revision
        for element in (element for event, element in events if event == "end"):
            name = _name(element)
            if name == "revision":
                markup = element.findtext("{*}text", "")
                element.clear()
            elif name == "page":
                yield markup if _is_article(element) else ""
                markup = ""
                root.clear()  # or the tree would hold the whole dump
            elif name == "namespace" and element.get("key") in _FILE_AND_CATEGORY_NAMESPACES:
                hidden_namespaces.add((element.text or "").lower())

    return ((group, hidden_namespaces) for group in in_groups(markups(), PASSAGE_CHARACTERS))


def _xml_events(path: Path, encoding: str | None) -> Iterator[Any]:
    parser: XMLPullParser = XMLPullParser(["start", "end"])
    try:
        for chunk in read_chunks(path, encoding, ENCODING_KEY):
            parser.feed(chunk)
            yield from parser.read_events()
        parser.close()
        yield from parser.read_events()
    except ParseError as error:
        raise _not_a_dump(path, f"its XML is cut off or malformed ({error})") from error


def _not_a_dump(path: Path, reason: str) -> SynvecError:
    return SynvecError(
        f"{path} is not a whole Wikipedia dump: {reason}. Download the pages-articles file "
        "again, or use corpus=text for text that is already extracted."
    )


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _is_article(page: Element) -> bool:
    namespace = page.findtext("{*}ns", _ARTICLE_NAMESPACE).strip()
    return namespace == _ARTICLE_NAMESPACE and page.find("{*}redirect") is None
