"""Dependency parsing from a copy of the vectors (Nishida and Nakayama, 2017)."""

import math
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from synvec.errors import SynvecError, check_choice, check_flag, check_integer, check_number
from synvec.tasks.fitting import BestOnDev, Learner, ShuffledIndexes, beside
from synvec.tasks.parsing.lexicon import Lexicon
from synvec.tasks.parsing.network import Network
from synvec.tasks.parsing.treebank import Attachments
from synvec.tasks.result import Scores
from synvec.tasks.sentence_task import SentenceTask
from synvec.tasks.tally import Tally
from synvec.vectors.word_vectors import WordVectors

_ADAGRAD_EPSILON = 1e-6  # inside the root, so it is the accumulator's first value


@dataclass(frozen=True, kw_only=True)
class Settings:
    hidden: int
    steps: int
    batch_size: int
    check_every: int
    lr: float
    l2: float
    dropout: float
    weight_range: float
    embedding_range: float
    vector_scale: float
    clip: float | None
    vocabulary: str
    gold_tags: bool
    seed: int
    fine_tune: bool = True
    read_tags: bool = True

    def check(self, key: str) -> None:
        for name in ("hidden", "steps", "batch_size", "check_every", "seed"):
            check_integer(f"{key}.{name}", getattr(self, name), 0 if name == "seed" else 1)
        for name in ("lr", "weight_range", "embedding_range", "vector_scale", "l2", "dropout"):
            check_number(
                f"{key}.{name}", getattr(self, name), positive=name not in ("l2", "dropout")
            )
        if self.clip is not None:
            check_number(f"{key}.clip", self.clip, positive=True)
        if self.dropout >= 1:
            raise SynvecError(f"{key}.dropout must be below 1; got {self.dropout!r}.")
        check_choice(f"{key}.vocabulary", self.vocabulary, ("open", "closed"))
        for name in ("gold_tags", "fine_tune", "read_tags"):
            check_flag(f"{key}.{name}", getattr(self, name))


class Parser(SentenceTask):
    metric = "uas"
    needs_trees = needs_dev = True

    def __init__(self, **keywords: Any) -> None:
        """Takes the fields of `Settings`, and the keywords of `SentenceTask`."""
        own = {f.name: keywords.pop(f.name) for f in fields(Settings) if f.name in keywords}
        super().__init__(**keywords)
        self.settings = Settings(**own)
        self.settings.check(self.key)
        if not self.settings.gold_tags and self.dataset is not None and self.dataset.files:
            raise SynvecError(
                f"{self.dataset.title} has gold tags. For predicted ones, put a tagger's output "
                f"in a copy of it, and give that as {self.key}.path."
            )

    def protocol(self) -> dict[str, Any]:
        """A setting with a default is named only where it differs, so stored digests stay."""
        values = asdict(self.settings)
        named = {f.name: values[f.name] for f in fields(Settings) if values[f.name] != f.default}
        return super().protocol() | named

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        settings = self.settings
        is_open = settings.vocabulary == "open"
        lexicon = Lexicon(self.splits, vectors, is_open, settings.fine_tune, settings.read_tags)
        self.treebanks = {name: lexicon.encode(split) for name, split in self.splits.items()}
        self.examples, projective = self.treebanks["train"].derive()
        if not projective.any():
            raise SynvecError(f"No training tree of {self.key} is projective with a single root.")
        self._start(lexicon, vectors.dim)
        best = BestOnDev(
            self.network, lambda: self._attachments("dev").metrics().get("uas"), self.key
        )
        # Unclipped, one huge gradient from the cube would stay in AdaGrad's sums and stall it.
        learner = Learner(self.network, self._next_loss, self._optimizer, settings.clip)
        learner.fit(best, settings.steps, settings.check_every, accelerator, self.device_index)
        return self._scores(best.step, self._notes(projective))

    def _optimizer(self) -> torch.optim.Optimizer:
        embeddings, *weights = self.network.parameters()
        decay = self.settings.l2 if self.settings.fine_tune else 0  # it would move frozen rows
        table: dict[str, Any] = {"params": [embeddings], "weight_decay": decay}
        return torch.optim.Adagrad(
            [table, {"params": weights}],
            self.settings.lr,
            weight_decay=self.settings.l2,
            initial_accumulator_value=_ADAGRAD_EPSILON,
            fused=embeddings.is_cpu,
        )

    def _next_loss(self) -> Tensor:
        batch = next(self.batches).numpy()
        features, situations, moves = (column[batch] for column in self.examples)
        draws = torch.rand(len(batch), self.settings.hidden, generator=self.generator)
        kept = beside(self.network, draws >= self.settings.dropout)
        logits = self._logits(features, situations, kept)
        return nn.functional.cross_entropy(logits, beside(self.network, moves))

    def _scores(self, best_step: int, notes: list[str]) -> Scores:
        found, tally = self._attachments(self.split), Tally()
        tally.update(found.heads, found.scored)
        summary = tally.summary("sentence")
        summary["items"]["labelled_hits"] = found.labels.tolist()
        metrics = found.metrics() | self._attachments("dev").metrics("dev_")
        return Scores(**summary, metrics=metrics | {"best_step": best_step}, notes=notes)

    def _start(self, lexicon: Lexicon, dim: int) -> None:
        settings, self.legal = self.settings, lexicon.legal
        self.generator = torch.Generator().manual_seed(settings.seed)
        self.batches = ShuffledIndexes(
            len(self.examples.moves), settings.batch_size, self.generator
        )
        self.network = Network(lexicon.sizes, dim, settings.hidden, self.legal.shape[1])
        for parameter in self.network.parameters():
            is_table = parameter is self.network.embeddings
            bound = settings.embedding_range if is_table else settings.weight_range
            nn.init.uniform_(parameter, -bound, bound, self.generator)
        numbers, table = map(torch.from_numpy, lexicon.pretrained(self.trained_rows))
        self.network.embeddings.data[numbers] = settings.vector_scale * table
        if not settings.fine_tune:
            self.network.embeddings.register_hook(
                lambda gradient: gradient.index_fill(0, numbers.to(gradient.device), 0)
            )

    def _logits(
        self, features: np.ndarray, situations: np.ndarray, kept: Tensor | None = None
    ) -> Tensor:
        """The softmax covers legal moves only."""
        logits = self.network(beside(self.network, features), kept)
        return logits.where(beside(self.network, self.legal[situations]), -math.inf)

    @torch.no_grad()
    def _attachments(self, split: str) -> Attachments:
        treebank = self.treebanks[split]
        parsed = treebank.parse(lambda *state: self._logits(*state).argmax(dim=1).cpu().numpy())
        return treebank.compare(parsed)

    def _notes(self, projective: np.ndarray) -> list[str]:
        kind = "gold" if self.settings.gold_tags else "predicted"
        tags = kind if self.settings.read_tags else "no"
        notes = [
            f"The parser read {tags} tags, and punctuation is not scored.",
            *self.split_notes(),
        ]
        if skipped := int((~projective).sum()):
            notes.append(
                f"Skipped {skipped:,} non-projective training trees of {len(projective):,}."
            )
        return notes
