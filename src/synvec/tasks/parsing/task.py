"""Dependency parsing from a copy of the vectors (Nishida and Nakayama, 2017)."""

import math
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from synvec.errors import SynvecError, check_choice, check_flag, check_integer, check_number
from synvec.tasks.fitting import Learner, shuffled_batches, to_device_of
from synvec.tasks.parsing.lexicon import Lexicon
from synvec.tasks.parsing.network import Network
from synvec.tasks.parsing.treebank import Attachments
from synvec.tasks.result import Scores, ratio, ratio_summary, without_none
from synvec.tasks.sentence_task import SentenceTask
from synvec.vectors.word_vectors import WordVectors

_ADAGRAD_EPSILON = 1e-6  # inside the root, so it is the accumulator's first value


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The parser's keys, which `conf/task/protocol/parser.yaml` explains."""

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
        for name in ("hidden", "steps", "batch_size", "check_every"):
            check_integer(f"{key}.{name}", getattr(self, name))
        for name in ("lr", "weight_range", "embedding_range", "vector_scale"):
            check_number(f"{key}.{name}", getattr(self, name), positive=True)
        check_integer(f"{key}.seed", self.seed, 0)
        check_number(f"{key}.l2", self.l2)
        check_number(f"{key}.dropout", self.dropout)
        if self.clip is not None:
            check_number(f"{key}.clip", self.clip, positive=True)
        if self.dropout >= 1:
            raise SynvecError(f"{key}.dropout must be below 1; got {self.dropout!r}.")
        check_choice(f"{key}.vocabulary", self.vocabulary, ("open", "closed"))
        for name in ("gold_tags", "fine_tune", "read_tags"):
            check_flag(f"{key}.{name}", getattr(self, name))


class Parser(SentenceTask):
    """Trains a parser whose embeddings begin as the vectors, and scores its attachments."""

    metric = "uas"
    needs_trees = needs_dev = True

    def __init__(self, **keywords: Any) -> None:
        """Take the fields of `Settings`, and the keywords of `SentenceTask`."""
        settings = {f.name: keywords.pop(f.name) for f in fields(Settings) if f.name in keywords}
        super().__init__(**keywords)
        self.settings = Settings(**settings)
        self.settings.check(self.key)
        if not self.settings.gold_tags and self.dataset is not None and self.dataset.files:
            raise SynvecError(
                f"{self.dataset.title} has gold tags. For predicted ones, put a tagger's output "
                f"in a copy of it, and give that as {self.key}.path."
            )

    def protocol(self) -> dict[str, Any]:
        """Return the settings, less those at their default, which stored digests do not have."""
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
        self.legal = lexicon.legal
        self.generator = torch.Generator().manual_seed(settings.seed)
        self.network = self._new_network(lexicon, vectors.dim)
        learner = Learner(
            self.key,
            self.network,
            shuffled_batches(len(self.examples.moves), settings.batch_size, self.generator),
            self._loss,
            self._optimizer,
            dev_score=lambda: _metrics(self._parse("dev")).get("uas"),
        )
        # Unclipped, one huge gradient from the cube would stay in AdaGrad's sums and stall it.
        learner.fit(
            settings.steps, settings.check_every, accelerator, self.device_index, settings.clip
        )

        found = self._parse(self.split)
        summary = ratio_summary(found.heads, found.scored, "sentence")
        summary["items"]["labelled_hits"] = found.labels.tolist()
        metrics = _metrics(found) | _metrics(self._parse("dev"), "dev_")
        metrics["best_step"] = learner.best_step
        return Scores(**summary, metrics=metrics, notes=self._notes(projective))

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

    def _loss(self, batch: np.ndarray) -> Tensor:
        features, situations, moves = (column[batch] for column in self.examples)
        draws = torch.rand(len(batch), self.settings.hidden, generator=self.generator)
        kept = to_device_of(self.network, draws >= self.settings.dropout)
        logits = self._logits(features, situations, kept)
        return nn.functional.cross_entropy(logits, to_device_of(self.network, moves))

    def _new_network(self, lexicon: Lexicon, dim: int) -> Network:
        """Return a network with random weights, and with the vectors as its words' embeddings."""
        settings = self.settings
        network = Network(lexicon.sizes, dim, settings.hidden, self.legal.shape[1])
        for parameter in network.parameters():
            is_table = parameter is network.embeddings
            bound = settings.embedding_range if is_table else settings.weight_range
            nn.init.uniform_(parameter, -bound, bound, self.generator)
        numbers, table = map(torch.from_numpy, lexicon.pretrained(self.trained_rows))
        network.embeddings.data[numbers] = settings.vector_scale * table
        if not settings.fine_tune:
            network.embeddings.register_hook(
                lambda gradient: gradient.index_fill(0, numbers.to(gradient.device), 0)
            )
        return network

    def _logits(
        self, features: np.ndarray, situations: np.ndarray, kept: Tensor | None = None
    ) -> Tensor:
        """Return the network's scores, with minus infinity for illegal moves."""
        logits = self.network(to_device_of(self.network, features), kept)
        return logits.where(to_device_of(self.network, self.legal[situations]), -math.inf)

    @torch.no_grad()
    def _parse(self, split: str) -> Attachments:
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
        skipped = (~projective).sum()
        if skipped:
            notes.append(
                f"Skipped {skipped:,} non-projective training trees of {len(projective):,}."
            )
        return notes


def _metrics(found: Attachments, prefix: str = "") -> dict[str, float]:
    """Return the unlabelled and the labelled attachment score."""
    uas = ratio(found.heads, found.scored)
    las = ratio(found.labels, found.scored)
    return without_none({f"{prefix}uas": uas, f"{prefix}las": las})
