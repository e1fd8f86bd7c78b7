"""Plain text files: raw prose, one tokenised sentence a line, or pairs."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from synvec.corpus.encoded import EncodedCorpus
from synvec.corpus.flaws import OVERLONG_TOKEN, Flaws
from synvec.corpus.readers.base import ENCODING_KEY
from synvec.corpus.readers.pair_files import PairCorpus
from synvec.corpus.readers.running_text import RunningText
from synvec.corpus.tokenize.passages import passages, without_overlong_tokens
from synvec.store import Store
from synvec.text import read_chunks

_SAMPLE_CHARACTERS = 20_000
_ENOUGH_LINES = 20
_OTHER_FORMATS = {
    "CoNLL-U (try corpus=conllu)": re.compile(r"^1(\t[^\t\n]+){9}$", re.MULTILINE),
    "a Wikipedia dump (try corpus=wikipedia)": re.compile(r"\A(<\?xml.*\s*)?<mediawiki"),
    "JSON Lines (try corpus=jsonl)": re.compile(r'\A\{\s*"[^\n]*\}[ \t]*\n'),
}
_OTHER_TOKENIZERS = {  # what most lines of such a file are like
    "tokenised text (try corpus.tokenizer=whitespace)": re.compile(r".* [.!?]"),
    "wrapped paragraphs (try corpus.tokenizer=wrapped)": re.compile(r"(?=.*[A-Z,.]).{55,80}[\w,]"),
}


class TextCorpus(RunningText):
    def reader_settings(self) -> dict[str, Any]:
        return {"format": "text", **super().reader_settings()}

    def texts(self, flaws: Flaws, threads: int) -> Iterator[str]:
        for path in self.files():
            yield from self._file_texts(path, flaws)
            yield "\n\n"

    def _file_texts(self, path: Path, flaws: Flaws) -> Iterator[str]:
        def report(lines_down: int) -> None:
            flaws.malformed("token", f"{path}, line {line + lines_down}", OVERLONG_TOKEN)

        line = 1
        for passage in passages(read_chunks(path, self.encoding, ENCODING_KEY)):
            if line == 1 and (hint := hint_for(passage, self.tokenizer)):
                flaws.note(hint, str(path))
            yield without_overlong_tokens(passage, report)
            line += passage.count("\n")

    def _prepare_pairs(self, store: Store, threads: int) -> EncodedCorpus:
        pairs = self._reading(PairCorpus, self.path)
        return pairs.prepare(store, needs="pairs", parser=None, threads=threads)


def hint_for(start: str, tokenizer: str) -> str | None:
    """Advice from the start of a text file, if it seems to be read the wrong way."""
    sample = start[:_SAMPLE_CHARACTERS]
    likenesses = [kind for kind, pattern in _OTHER_FORMATS.items() if pattern.search(sample)]
    lines = [line for line in map(str.strip, sample.split("\n")) if line]
    if tokenizer == "prose" and len(lines) >= _ENOUGH_LINES:
        likenesses += [kind for kind, line in _OTHER_TOKENIZERS.items() if _most(line, lines)]
    return f"Files that look like {likenesses[0]}" if likenesses else None


def _most(pattern: re.Pattern[str], lines: list[str]) -> bool:
    return 2 * sum(pattern.fullmatch(line) is not None for line in lines) > len(lines)
