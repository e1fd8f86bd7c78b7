"""A count-based baseline: positive pointwise mutual information, factorised (Levy et al. 2015)."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from synvec.contexts.base import ContextType
from synvec.contexts.cooccurrences import WEIGHTINGS, CooccurrenceFile
from synvec.contexts.extractor import Extractor
from synvec.contexts.representations import Representation
from synvec.corpus.encoded import EncodedCorpus, offsets_of, positions_within
from synvec.disk.files import scratch
from synvec.disk.store import Store
from synvec.errors import SynvecError, check_choice, check_integer, check_number
from synvec.sources.base import VectorSource
from synvec.vectors.subwords import in_blocks
from synvec.vectors.word_vectors import WordVectors

_BYTES_A_CELL = 128  # while a piece of the co-occurrence matrix is worked on
_ZEROS_AT_ONCE = 2**22
_ITERATIONS = 4  # of the randomised method's power step


class SVD(VectorSource):
    """A word's vector is its row of U, with each column scaled by a power of its singular value."""

    def __init__(
        self,
        *,
        dim: int,
        smoothing: float,
        shift: float,
        power: float,
        context: ContextType,
        representation: Representation,
        min_pair_count: int,
        weighting: str,
        memory_gb: float,
        seed: int,
    ) -> None:
        check_number("model.smoothing", smoothing)
        check_number("model.shift", shift, positive=True)
        check_number("model.power", power)
        check_integer("context.min_pair_count", min_pair_count, 0)
        check_choice("context.weighting", weighting, WEIGHTINGS)
        self.dim = dim
        self.smoothing = smoothing
        self.shift = shift
        self.power = power
        self.context = context
        self.representation = representation
        self.min_pair_count = min_pair_count
        self.weighting = weighting
        self.seed = seed
        self.needs = context.needs
        self.memory_bytes = int(memory_gb * 2**30)

    def prepare(self, corpus: EncodedCorpus, store: Store, threads: int) -> None:
        super().prepare(corpus, store, threads)
        self.extractor = Extractor(
            corpus,
            self.context,
            self.representation,
            min_pair_count=self.min_pair_count,
            store=store,
            threads=threads,
        )
        self.shape = len(self.extractor.words), self.extractor.n_contexts
        if self.dim > min(self.shape):
            raise SynvecError(
                f"model.dim={self.dim} is more than an SVD of {self.shape[0]:,} words by "
                f"{self.shape[1]:,} contexts can give. Set it to {min(self.shape)} at most."
            )
        self.cells = CooccurrenceFile(
            self.extractor, weighting=self.weighting, memory_bytes=self.memory_bytes, store=store
        )

    def word_vectors(self) -> WordVectors:
        from sklearn.utils.extmath import randomized_svd

        seed = np.random.default_rng([self.seed, 0]).integers(2**32)
        with scratch(self.store.root / "ppmi") as folder, threadpool_limits(self.threads):
            folder.mkdir()
            left, values, _ = randomized_svd(
                self.ppmi(folder), self.dim, n_iter=_ITERATIONS, random_state=seed
            )
        matrix = left * values**self.power
        return WordVectors(self.extractor.words, matrix, self.corpus.normalization)

    def ppmi(self, folder: Path) -> csr_array:
        """Return the [words, contexts] matrix, in files in `folder` so that it needs no memory."""
        shape = self.shape
        totals = self._totals()
        sizes = sum(np.bincount(w, minlength=shape[0]) for w, _, _ in self._positive(*totals))
        starts = offsets_of(np.array(sizes))
        if starts[-1] == 0:
            raise SynvecError("No pair has a positive PMI. Lower model.shift, or use more text.")
        index = np.int32 if starts[-1] < 2**31 else np.int64  # or SciPy would copy the indexes
        columns = _mapped_zeros(folder / "columns", index, starts[-1])
        entries = _mapped_zeros(folder / "entries", np.float32, starts[-1])
        free = starts[:-1].copy()
        for words, contexts, values in self._positive(*totals):
            order = np.argsort(words, kind="stable")
            counts = np.bincount(words, minlength=shape[0])
            places = free.repeat(counts) + positions_within(counts)
            columns[places] = contexts[order]
            entries[places] = values[order]
            free += counts
        return csr_array((entries, columns, starts.astype(index)), shape)

    def _totals(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each word's count, and each context's smoothed share."""
        of_words, of_contexts = map(np.zeros, self.shape)
        for words, contexts, counts in self._pieces():
            of_words += np.bincount(words, counts, len(of_words))
            of_contexts += np.bincount(contexts, counts, len(of_contexts))
        smoothed = np.where(of_contexts > 0, of_contexts**self.smoothing, 0)
        return of_words, smoothed / smoothed.sum()

    def _positive(self, totals: np.ndarray, shares: np.ndarray) -> Iterator[list[np.ndarray]]:
        for words, contexts, counts in self._pieces():
            values = np.log(counts / (totals[words] * shares[contexts] * self.shift))
            yield [column[values > 0] for column in (words, contexts, values)]

    def _pieces(self) -> Iterator[list[np.ndarray]]:
        size = max(1, self.memory_bytes // _BYTES_A_CELL)
        for block in in_blocks(self.cells.n_cells, size):
            yield self.cells.read(block.start, block.stop)


def _mapped_zeros(path: Path, kind: type, size: int) -> np.ndarray:
    """Map a new file of zeros. Write them first, since a full disk would kill the process."""
    with path.open("wb") as stream:
        for block in in_blocks(size, _ZEROS_AT_ONCE):
            stream.write(np.zeros(block.stop - block.start, kind).data)
    return np.memmap(path, kind, "r+")
