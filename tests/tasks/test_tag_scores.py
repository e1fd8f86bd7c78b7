import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score
from seqeval.scheme import IOB2

from synvec.tasks.tagging.scores import Span, span_scores, spans_of, token_scores


def tag_pairs(prefixes):
    tag = st.sampled_from(["O"] + [f"{p}-{kind}" for p in prefixes for kind in ("PER", "NEW-X")])
    return st.lists(st.lists(st.tuples(tag, tag), min_size=1, max_size=8), min_size=1, max_size=6)


def f1(gold, predicted, strict):
    return span_scores(gold, predicted, np.ones(sum(map(len, gold)), bool), strict)


def columns(sentences):
    return [[[pair[side] for pair in sentence] for sentence in sentences] for side in (0, 1)]


@given(tag_pairs("BI") | tag_pairs("BIES"))
def test_conlleval_f1_equals_seqeval(sentences):
    expected = f1_score(*columns(sentences), zero_division=0)
    assert (f1(*columns(sentences), strict=False).score or 0) == pytest.approx(expected)


@given(tag_pairs("BI"))
def test_strict_f1_equals_seqeval(sentences):
    expected = f1_score(*columns(sentences), mode="strict", scheme=IOB2, zero_division=0)
    assert (f1(*columns(sentences), strict=True).score or 0) == pytest.approx(expected)


@pytest.mark.parametrize(("strict", "score", "rule"), [(False, 1, "conlleval"), (True, 0, "IOB2")])
def test_the_rule_decides_and_is_recorded(strict, score, rule):
    scores = f1([["B-PER", "I-PER"]], [["I-PER", "I-PER"]], strict)
    assert scores.score == score
    assert rule in scores.notes[0]


def test_a_span_ends_with_its_sentence():
    assert f1([["I-A"], ["I-A"]], [["I-A"], ["O"]], strict=False).score == pytest.approx(2 / 3)


def test_bilou_tags_are_read():
    assert spans_of(["B-A", "L-A", "U-A"]) == {Span("A", 0, 2), Span("A", 2, 3)}


def test_accuracy_by_sentence_by_tag_and_for_unknown_words():
    known, composed = np.array([True, False, True]), np.zeros(3, bool)
    scores = token_scores([["N", "V"], ["N"]], [["N", "N"], ["N"]], known, composed)
    assert (scores.score, scores.items["hits"]) == (pytest.approx(2 / 3), [1, 1])
    assert scores.metrics == {"known_accuracy": 1, "unknown_accuracy": 0}
    assert vars(scores.categories["V"]) == {"score": 0, "covered": 0, "total": 1}
