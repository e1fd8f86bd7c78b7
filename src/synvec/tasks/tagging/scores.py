"""Scores for predicted tags: token accuracy, or F1 on the spans that the tags mark."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from synvec.tasks.result import Category, Scores
from synvec.tasks.tally import Tally, ratio

Tags = list[list[str]]  # one list a sentence
_SPAN_TAG = re.compile(r"O|[BIESLU](-.+)?", re.IGNORECASE)
_BILOU = {"L": "E", "U": "S"}


class Span(NamedTuple):
    kind: str
    start: int
    end: int  # exclusive


def marks_spans(tags: Iterable[str]) -> bool:
    return all(_SPAN_TAG.fullmatch(tag) for tag in tags)


def spans_of(tags: Sequence[str], strict: bool = False) -> set[Span]:
    """By conlleval's rules, where a stray `I-X` opens a span; if `strict`, only `B-X` does."""
    spans: list[Span] = []
    is_open = False
    for index, tag in enumerate(tags):
        prefix, _, kind = tag.upper().partition("-")
        prefix = _BILOU.get(prefix, prefix)
        if is_open and prefix in ("I", "E") and kind == spans[-1].kind:
            spans[-1] = spans[-1]._replace(end=index + 1)
        elif is_open := prefix in ("B", "S") or (prefix != "O" and not strict):
            spans.append(Span(kind, index, index + 1))
        is_open = is_open and prefix in ("B", "I")
    return set(spans)


def token_scores(gold: Tags, predicted: Tags, known: np.ndarray, composed: np.ndarray) -> Scores:
    """For each token, `known` tells whether it has a vector, and `composed` if from subwords."""
    tags, right = np.concatenate(gold), np.concatenate(gold) == np.concatenate(predicted)
    lengths = np.array([len(sentence) for sentence in gold])
    tally = Tally()
    tally.update(np.add.reduceat(right, lengths.cumsum() - lengths, dtype=np.int64), lengths)
    masks = {str(tag): tags == tag for tag in np.unique(tags)}
    categories = {
        tag: Category(float(right[own].mean()), int(known[own].sum()), int(own.sum()))
        for tag, own in masks.items()
    }
    kinds = {"known": known & ~composed, "composed": composed, "unknown": ~known}
    metrics = _defined(**{f"{k}_accuracy": ratio(right & own, own) for k, own in kinds.items()})
    return Scores(**tally.summary("sentence"), metrics=metrics, categories=categories)


def span_scores(gold: Tags, predicted: Tags, known: np.ndarray, strict: bool) -> Scores:
    """F1 is a ratio of counts too: twice the matches, over the gold and predicted spans."""
    spans = _span_table(gold, predicted, known, strict)
    hits, trials = 2 * (spans["gold"] & spans["found"]), 1 * spans["gold"] + spans["found"]
    tally = Tally()
    tally.update(*(np.bincount(spans["sentence"], part, len(gold)) for part in (hits, trials)))
    categories = {}
    for kind in np.unique(spans["kind"]):
        own = spans["kind"] == kind
        covered = spans["known"][own & spans["gold"]]
        categories[kind] = Category(ratio(hits[own], trials[own]), int(covered.sum()), len(covered))
    metrics = _defined(
        precision=ratio(hits // 2, spans["found"]),
        recall=ratio(hits // 2, spans["gold"]),
        token_accuracy=float(np.mean(np.concatenate(gold) == np.concatenate(predicted))),
    )
    notes = [f"Spans follow {'strict IOB2' if strict else 'the rules of conlleval'}."]
    return Scores(**tally.summary("sentence"), metrics=metrics, categories=categories, notes=notes)


def _span_table(gold: Tags, predicted: Tags, known: np.ndarray, strict: bool) -> np.ndarray:
    """One record for each span that is gold, found by the tagger, or both."""
    records = []
    masks = np.split(known, np.cumsum([len(sentence) for sentence in gold]))
    for index, pair in enumerate(zip(gold, predicted, strict=True)):
        wanted, found = (spans_of(tags, strict) for tags in pair)
        records += [
            (index, s.kind, s in wanted, s in found, masks[index][s.start : s.end].all())
            for s in wanted | found
        ]
    flags = [(name, bool) for name in ("gold", "found", "known")]
    return np.array(records, [("sentence", np.int64), ("kind", object), *flags])


def _defined(**metrics: float | None) -> dict[str, float]:
    return {name: value for name, value in metrics.items() if value is not None}
