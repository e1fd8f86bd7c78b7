"""Word vectors whose sum stands for a whole text."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from synvec.data.batches import TextBatch
from synvec.data.texts import TextData
from synvec.errors import SynvecError, check_number
from synvec.models.base import EmbeddingModel
from synvec.optim.update_rules import UpdateRule
from synvec.vectors.combining import frequency_lengths


class TextModel(EmbeddingModel):
    """One table. A text's vector is the sum of its words' rows, so a row's length is a weight."""

    def __init__(
        self,
        *,
        temperature: float,
        cloze_weight: float,
        dim: int,
        update_rule: UpdateRule | None = None,
    ) -> None:
        super().__init__(dim=dim, update_rule=update_rule)
        check_number("model.temperature", temperature, positive=True)
        check_number("model.cloze_weight", cloze_weight, positive=True)
        if self.update_rule.path == "fused":
            raise SynvecError("model=texts has no fused optimizer. Set optimizer=smorms3.")
        self.temperature = temperature
        self.cloze_weight = cloze_weight

    def build(self, data: TextData) -> None:
        """Start each row in the teacher's direction, or a random one. A common word is short."""
        super().build(data)
        rows = torch.randn(len(self.vocabulary), self.dim)
        if data.teacher:
            taught = torch.from_numpy(data.teacher_rows)
            rows = taught.where(taught.any(dim=1, keepdim=True), rows)
        lengths = torch.from_numpy(frequency_lengths(data.counts))
        self.table = nn.Parameter(functional.normalize(rows) * lengths[:, None])

    def loss(self, batch: TextBatch) -> Tensor:
        """Add the distance from the teacher (as in Tokenlearn) and the inverse cloze loss.

        In the second (Lee et al. 2019), a sentence must find the rest of its own passage among
        the batch's.
        """
        sizes = [len(batch.targets), len(batch.weights), len(batch.weights)]
        taught, sentences, passages = self.sums(batch).split(sizes)  # each [texts, dim]
        distances = 1 - functional.cosine_similarity(taught, batch.targets)
        cosines = functional.normalize(sentences) @ functional.normalize(passages - sentences).T
        scores = cosines.masked_fill(batch.is_inside, -math.inf) / self.temperature
        cloze = -scores.log_softmax(dim=1).diagonal()
        return distances.sum() + self.cloze_weight * (batch.weights * cloze).sum()

    def sums(self, batch: TextBatch) -> Tensor:
        """Return each text's vector. The gradient has one row for each distinct word."""
        words, indexes = batch.words.unique(return_inverse=True)
        rows = functional.embedding(words, self.table, sparse=True)
        return functional.embedding_bag(indexes, rows, batch.offsets, mode="sum")

    def count_examples(self, batch: TextBatch) -> int:
        return len(batch.targets) + len(batch.weights)
