"""The base class of WON and the LSTM language model."""

from abc import ABC, abstractmethod
from typing import Any

import torch
from pytorch_lightning import Callback
from torch import Tensor, nn
from torch.nn import functional

from synvec.data.batches import ShuffledSentences
from synvec.data.sentences import SentenceData
from synvec.errors import SynvecError, check_flag, check_integer, check_number
from synvec.models.base import EmbeddingModel
from synvec.models.validation import Validation

State = tuple[Tensor, Tensor]  # the LSTM's hidden state and cell


class RecurrentModel(EmbeddingModel, ABC):
    """A word table that feeds one LSTM layer.

    The row after the vocabulary's last stands for all rare words, and is not exported. With
    `sparse`, a step reads and changes only its batch's rows, so its time does not grow with the
    vocabulary. Otherwise weight decay and any penalty reach the whole table.
    """

    mixed_precision = True
    data: SentenceData

    def __init__(
        self,
        *,
        hidden: int,
        init_std: float,
        sparse: bool,
        validate_every: int | None,
        patience: int | None,
        **settings: Any,
    ) -> None:
        super().__init__(**settings)
        check_number("model.init_std", init_std, positive=True)
        check_flag("model.sparse", sparse)
        for key, value in (("model.validate_every", validate_every), ("model.patience", patience)):
            if value is not None:
                check_integer(key, value)
        if self.update_rule.path == "fused":
            raise SynvecError("This model has no fused kernel. Use optimizer=smorms3.")
        self.hidden = hidden
        self.init_std = init_std
        self.sparse = sparse
        self.validate_every = validate_every
        self.patience = patience

    def own_callbacks(self) -> list[Callback]:
        self.validation = Validation(self.validate_every, self.patience)
        return [self.validation, *super().own_callbacks()]

    def metrics(self) -> dict[str, float]:
        return super().metrics() | self.validation.best_metrics

    @property
    def has_converged(self) -> bool:
        return self.validation.is_out_of_patience

    def build(self, data: SentenceData) -> None:
        super().build(data)
        rows = self.count_rows("table", len(data.vocabulary) + 1)
        self.table = nn.Parameter(torch.randn(rows, self.dim) * self.init_std)
        self.start = nn.Parameter(torch.randn(self.dim) * self.init_std)
        self.make_layers()

    def make_layers(self) -> None:
        self.lstm = nn.LSTM(self.dim, self.hidden, batch_first=True)
        from_input, recurrent, *biases = self.lstm.parameters()
        nn.init.normal_(from_input, std=self.dim**-0.5)
        for gate in recurrent.detach().chunk(4):
            nn.init.orthogonal_(gate)
        for bias in biases:
            nn.init.zeros_(bias)

    @abstractmethod
    def validation_totals(self, batch: ShuffledSentences) -> dict[str, tuple[Tensor, int]]:
        """Return the sum and the count of each metric, one of which must be `loss`."""

    def penalty(self, batch: ShuffledSentences) -> Tensor | float:
        """Return what training adds to the mean loss of a token."""
        return 0.0

    def tables(self) -> list[nn.Parameter]:
        return [self.table]

    def count_examples(self, batch: ShuffledSentences) -> int:
        return batch.n_tokens

    def look_up(self, rows: Tensor) -> Tensor:
        """Return the vectors of a flat list of words."""
        if self.composition is None:
            return functional.embedding(rows, self.table, sparse=self.sparse)
        return self.composition.applied_to(self.table).compose(rows, self.sparse)

    def rows(self, table: Tensor, ids: Tensor) -> Tensor:
        """Return `table[ids]`, with subwords where the word table has them."""
        if table is not self.table:
            return functional.embedding(ids, table)
        return self.look_up(ids.flatten()).unflatten(0, ids.shape)

    def training_step(self, batch: ShuffledSentences, batch_index: int) -> Tensor:
        self._batch_rows = batch.rows
        loss = super().training_step(batch, batch_index)
        # A batch holds sentences of one length, so its own mean would favour the short ones.
        return loss / self.data.tokens_per_batch + self.penalty(batch)

    def on_after_backward(self) -> None:
        # A user's loss may read other rows than the batch's.
        reads_batch = self.composition is None and type(self).__module__.startswith("synvec.")
        for table in self.tables():
            if table.grad is not None and table.grad.is_sparse and reads_batch:
                table.grad = _coalesce_rows(table.grad, self._batch_rows)
        super().on_after_backward()

    def _run_lstm(self, inputs: Tensor, state: State | None = None) -> tuple[Tensor, State]:
        # Most CPUs have no half-precision LSTM, and cuDNN's would take float16 for bfloat16.
        with torch.autocast(inputs.device.type, enabled=False):
            return self.lstm(inputs, state)

    def _after_start(self, vectors: Tensor) -> Tensor:
        """Return the LSTM's inputs: the start symbol, then each word but the last."""
        return torch.cat([self.start.expand(len(vectors), 1, -1), vectors[:, :-1]], dim=1)


def linear(inputs: int, outputs: int, bias: bool = True) -> nn.Linear:
    """Return a layer with weights of variance 1 / fan-in and zero biases, as WON's authors do."""
    layer = nn.Linear(inputs, outputs, bias)
    nn.init.normal_(layer.weight, std=inputs**-0.5)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer


def _coalesce_rows(gradient: Tensor, rows: Tensor) -> Tensor:
    """Coalesce a gradient that names only `rows`, without a sort that a GPU's host waits for."""
    values = gradient._values().new_zeros(len(rows), gradient.shape[1])
    values.index_add_(0, torch.searchsorted(rows, gradient._indices()[0]), gradient._values())
    options: dict[str, Any] = {"is_coalesced": True, "check_invariants": False}
    return torch.sparse_coo_tensor(rows[None], values, gradient.shape, **options)
