"""Short runs. Each is complete, since scores from the middle of a falling rate do not compare."""

import math
from dataclasses import dataclass

from synvec.corpus.encoded import EncodedCorpus
from synvec.corpus.readers.conllu import ConlluCorpus
from synvec.jobs.job import Job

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
    def of(cls, job: Job, corpus: EncodedCorpus, share: float, stage: str) -> "Length":
        """Short trials all read the same text. A long run reads as much of it as it can."""
        epochs = _epochs(job, corpus)
        of_text = min(1.0, share * (_STEP if stage == "short" else epochs))
        of_text = of_text if _can_cut_text(job) else 1.0
        fewer = max(1, math.floor(epochs * share / of_text))
        overrides = [f"model.epochs={fewer}"] * (fewer < epochs)
        if of_text < 1:
            overrides.append(f"corpus.max_sentences={math.ceil(of_text * corpus.n_sentences)}")
        return cls(overrides, fewer / epochs, of_text)

    def full_seconds(self, timings: dict[str, float], clock: list[float]) -> float:
        """What the full run would take, from this one's timings and its curve of `train/seconds`.

        The pace is that of the later half, since the first steps load or compile the kernels.
        """
        growing, half = timings.get("train", 0), len(clock) // 2
        if half:
            growing = (clock[-1] - clock[half - 1]) * len(clock) / (len(clock) - half)
        at_full = (timings.get("prepare", 0) + growing / self.of_epochs) / self.of_text
        return sum(timings.values()) - timings.get("prepare", 0) - growing + at_full


def short_share(job: Job, corpus: EncodedCorpus, budget: float) -> float:
    """The length of the short trials, such that enough of them fit in `budget` seconds."""
    speed = _AUTOGRAD_SPEED if job.source.facts()["path"] == "autograd" else _FUSED_SPEED
    threads = _THREADS_IN_A_GPU if job.config["trainer"]["accelerator"] == "gpu" else job.threads
    work = corpus.n_tokens * max(_epochs(job, corpus), _STEP) * job.config["model"]["dim"] / 100
    seconds, share = work / (speed * threads), 1 / _STEP
    while _can_cut_text(job) and share * seconds > budget / _SHORT_RUNS:
        if share * corpus.n_tokens < _LEAST_TOKENS * speed / _FUSED_SPEED:
            break
        share /= _STEP
    return share


def _can_cut_text(job: Job) -> bool:
    """A part of raw text would be parsed all over again."""
    return job.source.needs == "words" or isinstance(job.corpus, ConlluCorpus)


def _epochs(job: Job, corpus: EncodedCorpus) -> int:
    return job.source.settle(corpus).get("epochs", 1)
