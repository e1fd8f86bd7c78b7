"""The user's own contexts: pair files, encoded as "sentences" of a word and then its contexts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from synvec.corpus.encoded import EncodedCorpus
from synvec.corpus.flaws import Flaws
from synvec.corpus.on_disk import ENCODING_KEY, FileCorpus
from synvec.corpus.pair_lines import WORD_MARK, read_bags
from synvec.corpus.spans import Batch
from synvec.errors import SynvecError
from synvec.store import Store
from synvec.text import read_line_groups


class PairCorpus(FileCorpus):
    def reader_settings(self) -> dict[str, Any]:
        return {"format": "pairs", "encoding": self.encoding}

    def batches(self, flaws: Flaws, threads: int) -> Iterator[Batch]:
        for path in self.files():
            yield from read_bags(read_line_groups(path, self.encoding, ENCODING_KEY), path, flaws)

    def _files_in(self, path: Path) -> list[Path]:
        # The `word count` lines that word2vecPM keeps beside its pairs would pass for pairs.
        return [file for file in super()._files_in(path) if file == path or file.suffix != ".vocab"]

    def _prepare_pairs(self, store: Store, threads: int) -> EncodedCorpus:
        if self.rules.eos:
            raise SynvecError("Pair files have no sentences to end. Set corpus.eos=false.")
        return self._encode(store, threads, self._spell)

    def _spell(self, name: str) -> str:
        """Contexts keep their case and digits, or `star/+1` would become `star/+7`."""
        return self.rules.normalization(name[1:]) if name.startswith(WORD_MARK) else name
