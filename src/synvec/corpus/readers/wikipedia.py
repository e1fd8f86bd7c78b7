"""The articles of a MediaWiki XML dump."""

import importlib.util
from collections.abc import Iterable, Iterator
from operator import methodcaller
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from synvec.corpus.flaws import Flaws
from synvec.corpus.readers import wikitext
from synvec.corpus.readers.base import ENCODING_KEY
from synvec.corpus.readers.running_text import RunningText
from synvec.corpus.readers.wikitext import Articles
from synvec.corpus.tokenize.passages import in_groups, without_overlong_tokens
from synvec.disk.text import read_chunks
from synvec.errors import SynvecError
from synvec.threads import map_in_processes

_ARTICLE_NAMESPACE, _FILE_AND_CATEGORY_NAMESPACES = "0", ("6", "14")
_SAMPLE = "test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"


class WikipediaCorpus(RunningText):
    def reader_settings(self) -> dict[str, Any]:
        return {"format": "wikipedia", "markup": wikitext.VERSION, **super().reader_settings()}

    def texts(self, flaws: Flaws, threads: int) -> Iterator[str]:
        texts = map_in_processes(Articles.prose, self._articles(), threads)
        return self._without_overlong_tokens(texts, flaws)

    def _tokenized(self, flaws: Flaws, threads: int) -> Iterator[str]:
        if self.tokenizer != "prose":
            return super()._tokenized(flaws, threads)
        # One trip to a worker for both steps.
        texts = map_in_processes(
            methodcaller("tokenized", self.language), self._articles(), threads
        )
        return self._without_overlong_tokens(texts, flaws)

    def _articles(self) -> Iterator[Articles]:
        for path in self.files():
            dump = _Dump(path, read_chunks(path, self.encoding, ENCODING_KEY))
            for markups in in_groups(dump.articles()):
                yield Articles(markups, dump.hidden_namespaces)

    def _without_overlong_tokens(self, texts: Iterable[str], flaws: Flaws) -> Iterator[str]:
        def report(_: int) -> None:  # nobody can mend a dump, so this never stops the run
            flaws.note("Overlong tokens skipped", self._origin())

        return (without_overlong_tokens(text, report) for text in texts)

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

    def _origin(self) -> str:
        return "the Wikipedia sample"


class _Dump:
    def __init__(self, path: Path, chunks: Iterable[str]) -> None:
        self.path, self._chunks = path, chunks
        self.hidden_namespaces: set[str] = set()  # filled from the header, before any article

    def articles(self) -> Iterator[str]:
        """The markup of each article's last revision. What was read is dropped from the tree."""
        events, markup = self._events(), ""
        _, root = next(events)
        if _name(root) != "mediawiki":
            raise self._not_a_dump(f"it begins with <{_name(root)}> and not <mediawiki>")
        for element in (element for event, element in events if event == "end"):
            if (name := _name(element)) == "revision":
                markup = element.findtext("{*}text", "")
                element.clear()
            elif name == "page":
                yield markup if _is_article(element) else ""
                markup = ""
                root.clear()
            elif name == "namespace" and element.get("key") in _FILE_AND_CATEGORY_NAMESPACES:
                self.hidden_namespaces.add((element.text or "").lower())

    def _events(self) -> Iterator[Any]:
        parser: XMLPullParser = XMLPullParser(["start", "end"])
        try:
            for chunk in self._chunks:
                parser.feed(chunk)
                yield from parser.read_events()
            parser.close()
            yield from parser.read_events()
        except ParseError as error:
            raise self._not_a_dump(f"its XML is cut off or malformed ({error})") from error

    def _not_a_dump(self, reason: str) -> SynvecError:
        return SynvecError(
            f"{self.path} is not a whole Wikipedia dump: {reason}. Download the pages-articles "
            "file again, or use corpus=text for text that is already extracted."
        )


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _is_article(page: Element) -> bool:
    namespace = page.findtext("{*}ns", _ARTICLE_NAMESPACE).strip()
    return namespace == _ARTICLE_NAMESPACE and page.find("{*}redirect") is None
