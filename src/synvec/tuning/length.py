"""Short runs. Each is complete, since scores from the middle of a falling rate do not compare."""

import math
from dataclasses import dataclass

from synvec.corpus.encoded import EncodedCorpus
from synvec.corpus.readers.conllu import ConlluCorpus
from synvec.training.fit import Training

_STEP = 4  # a short run has a quarter of the epochs; a shorter one also 1/4, 1/16, ... of the text
_SHORT_RUNS = 40  # that a budget should have room for
_LEAST_TOKENS = 200_000  # that are worth cutting a corpus down to
# Rough speeds of one thread, in tokens a second at 100 dimensions. Only the first plan uses them.
_FUSED_SPEED, _AUTOGRAD_SPEED, _THREADS_IN_A_GPU = 500_000, 20_000, 20


@dataclass(frozen=True)
class Length:
    """How a setting is cut down to a share of its full run."""

    overrides: list[str]
    of_epochs: float
    of_text: float

    @classmethod
    def of(cls, training: Training, corpus: EncodedCorpus, share: float) -> "Length":
        overrides, of_epochs, of_text = [], 1.0, min(1.0, share * _STEP)
        if (epochs := _epochs(training, corpus)) > 1 and share < 1:
            fewer = max(1, math.floor(epochs * share / of_text))
            overrides, of_epochs = [f"model.epochs={fewer}"], fewer / epochs
        if of_text < 1:
            overrides.append(f"corpus.max_sentences={math.ceil(of_text * corpus.n_sentences)}")
        return cls(overrides, of_epochs, of_text)

    def full_seconds(self, timings: dict[str, float]) -> float:
        """What the full run would take, from the timings of this one."""
        scaling = timings.get("prepare", 0) + timings.get("train", 0) / self.of_epochs
        return scaling / self.of_text + timings.get("evaluate", 0)


def short_share(training: Training, corpus: EncodedCorpus, budget: float) -> float:
    """The length of the short trials, such that enough of them fit in `budget` seconds."""
    speed = _AUTOGRAD_SPEED if training.model.training_path == "autograd" else _FUSED_SPEED
    threads = _THREADS_IN_A_GPU if training.gpu_name else training.threads
    work = corpus.n_tokens * max(_epochs(training, corpus), _STEP) * training.model.dim / 100
    seconds, share = work / (speed * threads), 1 / _STEP
    # A part of raw text would be parsed all over again.
    can_cut_text = training.data.needs == "words" or isinstance(training.corpus, ConlluCorpus)
    while can_cut_text and share * seconds > budget / _SHORT_RUNS:
        if share * corpus.n_tokens < _LEAST_TOKENS * speed / _FUSED_SPEED:
            break
        share /= _STEP
    return share


def _epochs(training: Training, corpus: EncodedCorpus) -> int:
    training.data.size_epochs(corpus.n_tokens, training.auto_epochs)
    return training.data.epochs if training.model.has_steps else 1
