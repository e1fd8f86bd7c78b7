"""The papers' claims, each as contrasts between rows that should lie within some bounds.

A contrast is made from a task's mean scores, so that the same one serves a paper's table and ours.
It is a difference of means, averaged over whatever the claim does not name. It is positive where
the claim is true, except that those for "hardly" are dependency minus linear, and bound minus
unbound. WON's lead is over the best of its five baselines, and no row of a claim has subwords.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from math import copysign, inf
from typing import NamedTuple

Scores = Weights = dict[str, float]  # by the name of the row
Contrast = Callable[[Scores], Weights]
MARGIN = 0.02  # what "hardly" and "keeps" allow


class Part(NamedTuple):
    claim: str
    contrast: Contrast
    tasks: str
    bounds: tuple[float, float] = (0, inf)


def combine(*terms: tuple[float, Weights]) -> Weights:
    total = Counter[str]()
    for factor, weights in terms:
        total.update({row: factor * weight for row, weight in weights.items()})
    return dict(total)


def value(weights: Weights, scores: Scores) -> float:
    return sum(weight * scores[row] for row, weight in weights.items())


def mean(*groups: str) -> Contrast:
    """Of the rows whose names have all the words of any of the groups."""

    def weigh(scores: Scores) -> Weights:
        rows = [row for row in scores if any({*g.split()} <= {*row.split()} for g in groups)]
        return dict.fromkeys(rows, 1 / len(rows))

    return weigh


def minus(first: Contrast, second: Contrast) -> Contrast:
    return lambda scores: combine((1, first(scores)), (-1, second(scores)))


def size(contrast: Contrast) -> Contrast:
    return lambda s: combine((copysign(1, value(contrast(s), s)), contrast(s)))


def extreme(choose: Callable[..., Weights], groups: Iterable[str]) -> Contrast:
    return lambda s: choose((mean(group)(s) for group in groups), key=lambda w: value(w, s))


def lead(leader: str, groups: Iterable[str]) -> Contrast:
    return minus(mean(leader), extreme(max, sorted({*groups} - {leader})))


def representation(*models: str) -> Contrast:
    return minus(*(mean(*(f"{m} {form}" for m in models)) for form in ("bound", "unbound")))


MODELS = "gsg", "gbow", "glove"
KINDS = "linear unbound", "linear bound", "deps unbound", "deps bound"
COMBINATIONS = [f"{model} {kind}" for model in MODELS for kind in KINDS]
ORDERED, UNORDERED = ("won", "lstmlm", "ssg", "cwindow"), ("sgns", "glove")
BOUND, DEPS = representation(*MODELS), minus(mean("deps"), mean("linear"))
ANALOGY, TEXTS = "google_lrcos msr_lrcos bats", "mr cr subj"
HARDLY = -MARGIN, MARGIN

CONTEXTS = [
    Part("Bound contexts tag better than unbound ones", BOUND, "pos chunk wnut17"),
    Part(
        "The representation matters more than the type of context",
        minus(size(BOUND), size(DEPS)),
        f"pos chunk {ANALOGY}",
    ),
    Part(
        "The representation matters most for GloVe",
        minus(size(representation("glove")), size(representation("gsg", "gbow"))),
        f"pos chunk {ANALOGY}",
    ),
    Part("Bound dependency contexts lead on similarity", lead("deps bound", KINDS), "simlex"),
    Part("Unbound linear contexts lead on relatedness", lead("linear unbound", KINDS), "men"),
    Part("Analogies prefer unbound contexts", minus(mean("unbound"), mean("bound")), ANALOGY),
    Part("Classification hardly depends on the type of context", DEPS, TEXTS, HARDLY),
    Part("Classification hardly depends on the representation", BOUND, TEXTS, HARDLY),
    Part(
        "Every combination classifies better than random vectors",
        minus(extreme(min, COMBINATIONS), mean("random")),
        TEXTS,
    ),
]
# The word-ordering study has several corpora, so a task's name ends in that of its corpus.
SYNTAX = "mlp_pos@5M parse_frozen@5M"
EVERY_CORPUS = f"mlp_pos@1M {SYNTAX} mlp_pos@20M mlp_pos@German parse_frozen@German"
RIVALS = ("won", "ssg"), ("won_subwords", "ssg_subwords")

WON = [
    Part("WON leads its five baselines", lead("won", ORDERED + UNORDERED), SYNTAX),
    Part(
        "Models that see word order beat those that do not",
        minus(mean(*ORDERED), mean(*UNORDERED)),
        SYNTAX,
    ),
    Part(
        "Fusion keeps or improves SGNS's scores",
        minus(mean("won_fused"), mean("sgns")),
        "google@5M ws353@5M",
        (-MARGIN, inf),
    ),
]
