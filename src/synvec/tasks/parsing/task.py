"""Dependency parsing with a fine-tuned copy of the vectors (Nishida and Nakayama, 2017)."""

import math
from dataclasses import asdict, dataclass
from typing import Any, Unpack

import numpy as np
import torch
from torch import Tensor, nn

from synvec.errors import SynvecError, check_choice, check_flag, check_integer, check_number
from synvec.tasks.fitting import BestOnDev, ShuffledIndexes, fit
from synvec.tasks.parsing.lexicon import Lexicon
from synvec.tasks.parsing.network import Network
from synvec.tasks.parsing.treebank import Attachments
from synvec.tasks.result import Scores
from synvec.tasks.sentence_task import SentenceSource, SentenceTask
from synvec.tasks.tally import Tally
from synvec.vectors.word_vectors import WordVectors

_ADAGRAD_EPSILON = 1e-6  # inside the root, so it is the accumulator's first value


@dataclass(frozen=True)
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
        check_flag(f"{key}.gold_tags", self.gold_tags)


class Parser(SentenceTask):
    metric = "uas"
    needs_trees = needs_dev = True

    def __init__(
        self,
        *,
        hidden: int,
        steps: int,
        batch_size: int,
        check_every: int,
        lr: float,
        l2: float,
        dropout: float,
        weight_range: float,
        embedding_range: float,
        vector_scale: float,
        clip: float | None,
        vocabulary: str,
        gold_tags: bool,
        seed: int,
        **source: Unpack[SentenceSource],
    ) -> None:
        super().__init__(**source)
        training = (hidden, steps, batch_size, check_every, lr, l2, dropout)
        self.settings = Settings(
            *training,
            weight_range,
            embedding_range,
            vector_scale,
            clip,
            vocabulary,
            gold_tags,
            seed,
        )
        self.settings.check(self.key)
        if not gold_tags and self.dataset is not None and self.dataset.files:
            raise SynvecError(
                f"{self.dataset.title} has gold tags. For predicted ones, put a tagger's output "
                f"in a copy of it, and give that as {self.key}.path."
            )

    def protocol(self) -> dict[str, Any]:
        return super().protocol() | asdict(self.settings)

    def score(self, vectors: WordVectors, accelerator: str) -> Scores:
        lexicon = Lexicon(self.splits, vectors, self.settings.vocabulary == "open")
        self.treebanks = {name: lexicon.encode(split) for name, split in self.splits.items()}
        self.examples, projective = self.treebanks["train"].derive()
        if not projective.any():
            raise SynvecError(f"No training tree of {self.key} is projective with a single root.")
        self._start(lexicon, vectors.dim)
        best = BestOnDev(
            self.network, lambda: self._attachments("dev").metrics().get("uas"), self.key
        )
        fit(self, best, self.settings.steps, self.settings.check_every, accelerator)
        self.run_test_loop(1, accelerator)
        self.scores.metrics["best_step"] = best.step
        self.scores.notes.extend(self._notes(projective))
        return self.scores

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adagrad(
            self.network.parameters(),
            self.settings.lr,
            weight_decay=self.settings.l2,
            initial_accumulator_value=_ADAGRAD_EPSILON,
            fused=self.device.type == "cpu",
        )

    def on_before_optimizer_step(self, _: torch.optim.Optimizer) -> None:
        # One huge gradient from the cube would stay in AdaGrad's sums and stall it for good.
        if self.settings.clip is not None:
            nn.utils.clip_grad_norm_(self.network.parameters(), self.settings.clip)

    def training_step(self, _: int) -> Tensor:
        batch = next(self.batches).numpy()
        features, situations, moves = (column[batch] for column in self.examples)
        draws = torch.rand(len(batch), self.settings.hidden, generator=self.generator)
        kept = (draws >= self.settings.dropout).to(self.device)
        logits = self._logits(features, situations, kept)
        return nn.functional.cross_entropy(logits, torch.from_numpy(moves).to(self.device))

    def test_step(self, _: int) -> None:
        found, tally = self._attachments(self.split), Tally()
        tally.update(found.heads, found.scored)
        summary = tally.summary("sentence")
        summary["items"]["labelled_hits"] = found.labels.tolist()
        metrics = found.metrics() | self._attachments("dev").metrics("dev_")
        self.scores = Scores(**summary, metrics=metrics)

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
        numbers, table = map(torch.from_numpy, lexicon.pretrained())
        self.network.embeddings.data[numbers] = settings.vector_scale * table

    def _logits(
        self, features: np.ndarray, situations: np.ndarray, kept: Tensor | None = None
    ) -> Tensor:
        """The softmax covers legal moves only."""
        logits = self.network(torch.from_numpy(features).to(self.device), kept)
        return logits.where(torch.from_numpy(self.legal[situations]).to(self.device), -math.inf)

    def _attachments(self, split: str) -> Attachments:
        treebank = self.treebanks[split]
        parsed = treebank.parse(lambda *state: self._logits(*state).argmax(dim=1).cpu().numpy())
        return treebank.compare(parsed)

    def _notes(self, projective: np.ndarray) -> list[str]:
        tags = "gold" if self.settings.gold_tags else "predicted"
        notes = [
            f"The parser read {tags} tags, and punctuation is not scored.",
            *self.split_notes(),
        ]
        if skipped := int((~projective).sum()):
            notes.append(
                f"Skipped {skipped:,} non-projective training trees of {len(projective):,}."
            )
        return notes
