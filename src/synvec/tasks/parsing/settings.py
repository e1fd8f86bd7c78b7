"""The parser's settings; conf/task/protocol/parser.yaml explains each."""

from dataclasses import dataclass

from synvec.errors import SynvecError, check_choice, check_flag, check_integer, check_number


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
