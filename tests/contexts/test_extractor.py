from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synvec.contexts.dependency import Dependency
from synvec.contexts.linear import Linear
from synvec.contexts.representations import Bound, Unbound
from synvec.errors import SynvecError
from tests.contexts import plain
from tests.contexts.plain import named_bags

# The paper's Figure 1, in both styles of tree.
_SUBJECT = [("australian", 2, "amod"), ("scientist", 3, "nsubj"), ("discovers", 0, "root")]
STANFORD = [*_SUBJECT, ("star", 3, "dobj"), ("with", 3, "prep"), ("telescope", 5, "pobj")]
UD = [*_SUBJECT, ("star", 3, "dobj"), ("with", 6, "case"), ("telescope", 3, "obl")]
DEPS = Dependency(collapse_prepositions=True)


def window(size, close_gaps=False):
    return Linear(window=size, close_gaps=close_gaps)


def flat(*lines):
    return [[(word, min(i, 1), "x") for i, word in enumerate(line.split())] for line in lines]


@pytest.mark.parametrize("tree", [STANFORD, UD])
@pytest.mark.parametrize(
    ("context", "representation", "expected"),
    [
        (window(2), Unbound(), "australian scientist star with"),
        (window(2), Bound(), "australian/-2 scientist/-1 star/+1 with/+2"),
        (DEPS, Unbound(), "scientist star telescope"),
        (DEPS, Bound(), "scientist/nsubj star/dobj telescope/prep_with"),
    ],
)
def test_table_2(extractor_of, tree, context, representation, expected):
    bags = dict(named_bags(extractor_of([tree], context, representation)))
    assert bags["discovers"] == expected.split()


@pytest.mark.parametrize(
    ("context", "last"),
    [(window(1), ["scientist", "star"]), (DEPS, ["scientist", "star", "telescope"])],
)
def test_table_3(extractor_of, context, last):
    assert named_bags(extractor_of([STANFORD], context, Unbound()))[:3] == [
        ("australian", ["scientist"]),
        ("scientist", ["australian", "discovers"]),
        ("discovers", last),
    ]


def test_a_dependent_sees_its_head_by_the_inverse_arc(extractor_of):
    bags = dict(named_bags(extractor_of([UD], DEPS, Bound())))
    assert bags["star"] == ["discovers/dobj-1"]
    assert bags["telescope"] == ["discovers/prep_with-1"]
    assert "with" not in bags


def test_windows_stop_at_the_end_of_a_sentence(extractor_of):
    bags = named_bags(extractor_of(flat("a b", "c d"), window(2), Unbound()))
    assert bags == [("a", ["b"]), ("b", ["a"]), ("c", ["d"]), ("d", ["c"])]


def test_reversing_a_line_swaps_the_signs(extractor_of):
    bags = named_bags(extractor_of(flat("a b c", "c b a"), window(1), Bound()))
    assert [near for word, near in bags if word == "b"] == [["a/-1", "c/+1"], ["c/-1", "a/+1"]]


def assert_bags_equal(extractor, expected):
    is_bound = isinstance(extractor.representation, Bound)
    expected = [(w, sorted(f"{c}/{x}" if is_bound else c for c, x in near)) for w, near in expected]
    assert [(word, sorted(near)) for word, near in named_bags(extractor)] == expected


representations = st.sampled_from([Unbound(), Bound()])


@given(plain.treebanks, st.integers(1, 4), st.booleans(), st.integers(1, 2), representations)
def test_linear_bags_match_nested_loops(extractor_of, sentences, size, close, least, form):
    known = plain.vocabulary(sentences, least)
    expected = [bag for rows in sentences for bag in plain.linear_bags(rows, known, size, close)]
    assert_bags_equal(extractor_of(sentences, window(size, close), form, least), expected)


@given(plain.treebanks, st.booleans(), st.integers(1, 2), representations)
def test_dependency_bags_match_nested_loops(extractor_of, sentences, collapse, least, form):
    known = plain.vocabulary(sentences, least)
    expected = [bag for rows in sentences for bag in plain.dependency_bags(rows, known, collapse)]
    context = Dependency(collapse_prepositions=collapse)
    assert_bags_equal(extractor_of(sentences, context, form, least), expected)


@given(plain.treebanks, representations)
def test_the_minimum_count_on_pairs_applies_to_each_side(extractor_of, sentences, form):
    sentences = sentences + sentences[:1] * 2

    def pairs(least):
        bags = named_bags(extractor_of(sentences, window(2), form, min_pair_count=least))
        return [(word, context) for word, near in bags for context in near]

    words, contexts = map(Counter, zip(*pairs(0), strict=True))
    assert pairs(3) == [(w, c) for w, c in pairs(0) if words[w] >= 3 and contexts[c] >= 3]


def test_a_subsampled_preposition_still_names_its_arc(extractor_of):
    extractor = extractor_of([UD], DEPS, Bound())
    hidden = extractor.words.id("with")
    bags = extractor.bags(0, 1, lambda tokens: np.where(tokens == hidden, np.int32(-1), tokens))
    assert "telescope/prep_with" in [extractor.contexts.words[c] for c in bags.contexts]


def test_a_shrinking_window_takes_a_word_by_its_nearness(extractor_of):
    extractor = extractor_of(flat("a " * 4000), window(4), Unbound())
    bags = extractor.bags(0, 1, shrink=np.random.default_rng(0))
    shares = np.bincount(extractor.context.distances(bags.labels))[1:] / 8000
    assert shares == pytest.approx([1, 0.75, 0.5, 0.25], abs=0.03)


def test_a_corpus_without_pairs_is_refused(extractor_of):
    with pytest.raises(SynvecError, match="no word-context pairs"):
        extractor_of(flat("a", "b"), window(2), Unbound())
    with pytest.raises(SynvecError, match=r"Lower context\.min_pair_count"):
        extractor_of(flat("a b"), window(2), Unbound(), min_pair_count=9)
