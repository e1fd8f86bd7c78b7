"""Plain text files: raw prose, or one tokenised sentence a line."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from synvec.corpus.flaws import Flaws
from synvec.corpus.on_disk import ENCODING_KEY
from synvec.corpus.passages import file_passages
from synvec.corpus.prose import unwrap
from synvec.corpus.running_text import RunningText
from synvec.text import read_chunks


class TextCorpus(RunningText):
    def reader_settings(self) -> dict[str, Any]:
        return {"format": "text", **super().reader_settings()}

    def passages(self, path: Path, flaws: Flaws) -> Iterator[str]:
        return file_passages(read_chunks(path, self.encoding, ENCODING_KEY), path, flaws)
