"""Scores for predicted tags: token accuracy, or F1 on the spans that the tags mark."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from synvec.tasks.result import (
    Category,
    Scores,
    accuracy_by_label,
    ratio,
    ratio_summary,
    without_none,
)

Tags = list[list[str]]  # one list a sentence
SPAN_TAG = re.compile(r"O|[BIESLU](-.+)?", re.IGNORECASE)
_BILOU_AS_BIOES = {"L": "E", "U": "S"}


class Span(NamedTuple):
    kind: str
    start: int
    end: int  # exclusive


def spans_of(tags: Sequence[str], strict: bool = False) -> set[Span]:
    """Return the spans that the tags mark. As in conlleval, `I-X` may open one, unless `strict`."""
    spans: list[Span] = []
    is_open = False
    for index, tag in enumerate(tags):
        prefix, _, kind = tag.upper().partition("-")
        prefix = _BILOU_AS_BIOES.get(prefix, prefix)
        if is_open and prefix in ("I", "E") and kind == spans[-1].kind:
            spans[-1] = spans[-1]._replace(end=index + 1)
        elif prefix in ("B", "S") or (prefix != "O" and not strict):
            spans.append(Span(kind, index, index + 1))
        else:
            is_open = False
            continue
        is_open = prefix in ("B", "I")
    return set(spans)


def token_scores(gold: Tags, predicted: Tags, known: np.ndarray, composed: np.ndarray) -> Scores:
    """Score by accuracy. `known` marks tokens with a vector, and `composed` those from subwords."""
    tags = np.concatenate(gold)
    right = tags == np.concatenate(predicted)
    lengths = np.array([len(sentence) for sentence in gold])
    hits = np.add.reduceat(right, lengths.cumsum() - lengths, dtype=np.int64)
    categories = accuracy_by_label(tags, right, known)
    kinds = {"known": known & ~composed, "composed": composed, "unknown": ~known}
    metrics = without_none({f"{k}_accuracy": ratio(right[mask], mask) for k, mask in kinds.items()})
    return Scores(
        **ratio_summary(hits, lengths, "sentence"), metrics=metrics, categories=categories
    )


def span_scores(gold: Tags, predicted: Tags, known: np.ndarray, strict: bool) -> Scores:
    """Score by F1, which is twice the right spans over the sum of gold and predicted spans."""
    hits = []
    trials = []
    n_gold, n_found, n_right, n_covered = (Counter[str]() for _ in range(4))  # by kind of span
    known_by_sentence = np.split(known, np.cumsum([len(tags) for tags in gold])[:-1])
    for gold_tags, found_tags, is_known in zip(gold, predicted, known_by_sentence, strict=True):
        wanted = spans_of(gold_tags, strict)
        found = spans_of(found_tags, strict)
        hits.append(2 * len(wanted & found))
        trials.append(len(wanted) + len(found))
        n_gold.update(span.kind for span in wanted)
        n_found.update(span.kind for span in found)
        n_right.update(span.kind for span in wanted & found)
        n_covered.update(span.kind for span in wanted if is_known[span.start : span.end].all())
    categories = {
        kind: Category(2 * n_right[kind] / n_spans, n_covered[kind], n_gold[kind])
        for kind, n_spans in sorted((n_gold + n_found).items())
    }
    metrics = {
        "precision": ratio(n_right.total(), n_found.total()),
        "recall": ratio(n_right.total(), n_gold.total()),
        "token_accuracy": np.mean(np.concatenate(gold) == np.concatenate(predicted)),
    }
    return Scores(
        **ratio_summary(hits, trials, "sentence"),
        metrics=without_none(metrics),
        categories=categories,
        notes=[f"Spans follow {'strict IOB2' if strict else 'the rules of conlleval'}."],
    )
