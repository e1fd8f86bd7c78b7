"""The sparse models, which consist only of embedding tables, so that a kernel can train them."""

import math
from abc import ABC, abstractmethod
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from synvec.data.bags import BagData
from synvec.data.batches import BagBatch
from synvec.data.contexts import ContextData
from synvec.errors import SynvecError, check_choice
from synvec.models.base import EmbeddingModel
from synvec.optim.fused import FusedOptimizer
from synvec.optim.small_batches import SUBWORDS_NEED_ROWS, active_worker
from synvec.optim.subwords import SubwordTable
from synvec.vocabulary import Vocabulary

_EXPORTS = {"word": ("words",), "context": ("contexts",), "sum": ("words", "contexts")}
# Composing a word costs more than training on it, so a negative is made to serve several bags.
_MIN_NEGATIVE_SPAN_WITH_SUBWORDS = 32


class SparseModel(EmbeddingModel, ABC):
    data: ContextData
    words: nn.Parameter
    contexts: nn.Parameter
    exported: tuple[str, ...] = ("words",)  # under `export=auto`; a subclass may name another table

    def __init__(self, *, export: str, **settings: Any) -> None:
        super().__init__(**settings)
        check_choice("model.export", export, ("auto", *_EXPORTS))
        self.export = export

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        # The parent's kernel would ignore a subclass's change to any of these methods.
        methods = {"loss", "rows", "pooled", "build", "fused_optimizer"}
        nearest = next(vars(kind) for kind in cls.__mro__ if methods & vars(kind).keys())
        cls.has_kernel = "fused_optimizer" in nearest

    @abstractmethod
    def fused_optimizer(self, **settings: Any) -> FusedOptimizer: ...

    def check_data(self, data: ContextData) -> None:
        self.exported = _EXPORTS.get(self.export, self.exported)
        if self.export == "sum" and not data.contexts_are_words:
            raise SynvecError(
                "model.export=sum adds a word's two vectors, but these contexts are not words. "
                "Use model.export=word, or unbound linear or dependency contexts."
            )
        if self.export == "context" and self.ngrams is not None and not data.contexts_are_words:
            raise SynvecError(
                "model.subwords splits words, but model.export=context exports contexts that are "
                "not words. Use model.export=word, or unbound linear or dependency contexts."
            )

    def row_names(self) -> dict[str, Vocabulary | None]:
        if not hasattr(self, "data"):
            contexts = self.saved_contexts
        elif self.data.contexts_are_words:
            contexts = self.vocabulary
        else:
            contexts = self.data.extractor.contexts
        own = dict.fromkeys(self.exported, self.vocabulary)  # a user's class may export another
        return own | {"words": self.vocabulary, "contexts": contexts}

    def subword_table(self) -> SubwordTable | None:
        """Return the table that has subwords, for the fused optimizer."""
        if self.composition is None:
            return None
        if self.exported[0] not in ("words", "contexts"):
            raise SynvecError("Subwords for a table of your own need optimizer=adagrad or sgd.")
        return self.composition.applied_to(self.get_parameter(self.exported[0]))

    def rows(self, table: Tensor, ids: Tensor) -> Tensor:
        """Return `table[ids]`, with a sparse gradient.

        With subwords, each of a word's rows gets the word's whole gradient, as in fastText.
        """
        worker = active_worker()
        if worker is not None:
            return worker.rows(table, ids)
        if self.composition is None or table is not getattr(self, self.exported[0]):
            return functional.embedding(ids.long(), table, sparse=True)
        words, indexes = ids.long().unique(return_inverse=True)
        means = self.composition.applied_to(table).compose(words, sparse=True)
        sums = means * self.composition.sizes(words)[:, None]
        return (means.detach() + (sums - sums.detach()))[indexes]  # with the sum's gradient

    def add_table(
        self, name: str, rows: int, width: int | None = None, bound: float | None = None
    ) -> None:
        """Add a table with values uniform on (-bound, bound). The default bound is word2vec's."""
        width = width or self.dim
        bound = 0.5 / width if bound is None else bound
        table = torch.empty(self.count_rows(name, rows), width).uniform_(-bound, bound)
        self.register_parameter(name, nn.Parameter(table))

    def on_after_backward(self) -> None:
        gradient = self.get_parameter(self.exported[0]).grad
        if self.composition is not None and gradient is not None and not gradient.is_sparse:
            raise SynvecError(SUBWORDS_NEED_ROWS)
        super().on_after_backward()


class BagModel(SparseModel):
    """A model in which contexts predict their word against negatives, which are words too."""

    data: BagData

    def data_needs(self) -> dict[str, Any]:
        composes_negatives = self.ngrams is not None and self.export != "context"
        return {"min_negative_span": _MIN_NEGATIVE_SPAN_WITH_SUBWORDS} if composes_negatives else {}

    def build(self, data: BagData) -> None:
        super().build(data)
        self._add_tables(data)

    def chance_loss(self) -> float:
        return (1 + self.data.negatives) * math.log(2) if self.has_kernel else math.inf

    def count_examples(self, batch: BagBatch) -> int:
        return len(batch.targets)

    def _add_tables(self, data: BagData) -> None:
        self.add_table("contexts", data.extractor.n_contexts)
        self.add_table("words", len(data.vocabulary))


def negative_sampling_losses(scores: Tensor) -> Tensor:
    """Return -log σ(score) for the word in column 0, and -log σ(-score) for the negatives."""
    signs = scores.new_ones(scores.shape[1])
    signs[0] = -1
    return functional.softplus(scores * signs)
