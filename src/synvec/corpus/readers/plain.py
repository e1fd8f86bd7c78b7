"""Plain text files: raw prose, one tokenised sentence a line, or pairs."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from synvec.corpus.documents import FILE_NUMBER, Metadata
from synvec.corpus.flaws import OVERLONG_TOKEN, Flaws
from synvec.corpus.readers.base import ENCODING_KEY, twins
from synvec.corpus.readers.pair_files import PairCorpus
from synvec.corpus.readers.running_text import RunningText
from synvec.corpus.tokenize.passages import passages, without_overlong_tokens
from synvec.disk.text import read_chunks
from synvec.errors import SynvecError, check_choice

_TWINS = "Names that occur with several suffixes, perhaps one text read twice (try a glob: *.txt)"
_TABLE_NAME = re.compile(r"(?i)\.[ct]sv(\.(gz|bz2|xz|zst))?$")
_OTHER_FORMATS = {  # how such a file begins
    "CoNLL-U. Set corpus=conllu": r"(#.*\n)*(1-\d+\t.*\n)?1(\t[^\t\n]+){9}\n",
    "JSON Lines. Set corpus=jsonl": r'\{ *"[^"\n]*" *:.*\} *\n',
    "a Wikipedia dump. Set corpus=wikipedia": r"(<\?xml.*\s*)?<mediawiki",
    "wikiextractor's output. Extract with --json, and set corpus=jsonl": "<doc id=",
    "a PDF document. Extract its text first": "%PDF-",
}


class TextCorpus(RunningText):
    def __init__(self, *, document: str = "file", **shared: Any) -> None:
        check_choice("corpus.document", document, ("file", "line"))
        super().__init__(**shared)
        self.document = document

    def reader_settings(self) -> dict[str, Any]:
        name = "text" if self.document == "file" else "lines"
        return {"format": name, **super().reader_settings()}

    def texts(self, flaws: Flaws, threads: int) -> Iterator[str | Metadata]:
        files = self.files()
        for group in twins(files):
            flaws.note(_TWINS, " and ".join(map(str, group)))
        for number, path in enumerate(files):
            metadata = {FILE_NUMBER: str(number)}
            yield metadata
            for text in self._file_texts(path, flaws):
                first, *others = self._split_documents(text)
                yield first
                for other in others:
                    yield from ("\n\n", metadata, other)
            yield "\n\n"

    def _split_documents(self, text: str) -> list[str]:
        if self.document == "file":
            return [text]
        return re.split(r"\n\s*\n" if self.tokenizer == "wrapped" else "\n", text)

    def _file_texts(self, path: Path, flaws: Flaws) -> Iterator[str]:
        def report(lines_down: int) -> None:
            flaws.malformed("token", f"{path}, line {line + lines_down}", OVERLONG_TOKEN)

        line = 1
        for passage in passages(read_chunks(path, self.encoding, ENCODING_KEY)):
            if line == 1:
                _refuse_other_formats(path, passage)
            yield without_overlong_tokens(passage, report)
            line += passage.count("\n")

    def _as_pairs(self) -> PairCorpus:
        if self.rules.eos:
            raise SynvecError("Pair files have no sentences to end. Set corpus.eos=false.")
        return PairCorpus(path=self.path, encoding=self.encoding, **self._shared)


def _refuse_other_formats(path: Path, start: str) -> None:
    """Refuse a file whose markup or columns would silently become words."""
    if _TABLE_NAME.search(path.name):
        raise SynvecError(
            f"{path} is named as a table. Set corpus=table corpus.field=COLUMN, leave it out with "
            "a glob in corpus.path, or rename it if it is plain text."
        )
    for advice, pattern in _OTHER_FORMATS.items():
        if re.match(pattern, start):
            raise SynvecError(f"{path} is not plain text but {advice}.")
