"""The contrast, the angles and the permutation test, on sums that are drawn at random."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

from synvec.questions.groups import Groups
from synvec.questions.permutations import Permutations, smallest_p
from synvec.questions.shift import means_and_angles
from synvec.questions.uses import Sums
from synvec.vectors.pooling import unit_rows

DIM = 12


def groups_of(group, stratum=0, unit=None):
    """Groups in which each given row is one sentence."""
    unit = range(len(group)) if unit is None else unit
    return Groups(pd.DataFrame({"group": group, "stratum": stratum, "unit": unit}), None)


def dealer(groups):
    """Permutations of groups that have no style."""
    size = len(groups.of_part)
    return Permutations(groups, Sums(np.arange(size), np.ones(size), np.zeros((size, DIM))), 0)


def drawn(random, counts, means=0):
    """Sums of uses that have a variance of 1 around their part's mean."""
    counts = np.asarray(counts)
    noise = random.normal(size=(len(counts), DIM)) * np.sqrt(counts)[:, None]
    totals = counts[:, None] * means + noise
    slots = np.flatnonzero(counts)
    return Sums(slots, counts[slots], totals[slots]).discounted()


def p_values(groups, words, most=199):
    return dealer(groups).p_values(words.__getitem__, np.arange(len(words)), most, threads=1)


def test_the_contrast_is_the_plain_one():
    random = np.random.default_rng(0)
    groups = groups_of(*random.integers(0, [[3], [4], [9]], (3, 80)))
    size = len(groups.of_part)
    all_words = drawn(random, np.full(size, 50), means=groups.of_part[:, None])
    sums = drawn(random, random.poisson(2, size))
    groupings = Permutations(groups, all_words, 0).draw(4)
    contrast = groupings.contrast(sums)
    strata = groups.part_strata[sums.slots]
    # Row i has part i's share of each part's uses, in their common stratum.
    shares = (strata[:, None] == strata) * sums.counts[:, None]
    shares /= shares.sum(axis=0)
    squares = np.square(sums.totals - shares @ sums.totals).sum(1) / (1 - shares.diagonal() + 1e-9)
    for number, labels in enumerate(groupings._labels[:, groups.part_units[sums.slots]]):
        plain = sums.totals - sums.counts[:, None] * groupings.styles[number, labels]
        for group in range(3):
            weights = (labels == group) - (labels == group) @ shares
            terms = weights**2 * squares
            spread = np.sqrt(terms.sum() ** 2 - np.square(terms).sum())
            assert contrast.excess[number, group] == pytest.approx(weights @ plain, abs=1e-3)
            assert contrast.chance[number, group] == pytest.approx(terms.sum())
            assert contrast.spread[number, group] == pytest.approx(spread)


@pytest.mark.parametrize("sizes", [(60, 60), (25, 200), (30, 60, 120)])
def test_chance_is_the_mean_angle_of_permuted_groups(sizes):
    random = np.random.default_rng(0)
    labels = np.arange(len(sizes)).repeat(sizes)
    sums = drawn(
        random, np.ones(len(labels), int), means=0.4 + np.eye(DIM)[labels] * labels[:, None] ** 3
    )

    def plain(labels):
        means = unit_rows(np.array([sums.totals[labels == group].mean(0) for group in (0, 1)]))
        return np.degrees(np.arccos(means[0] @ means[1]))

    pair, rest = np.split(labels, [sizes[0] + sizes[1]])
    by_chance = np.mean([plain(np.append(random.permutation(pair), rest)) for _ in range(500)])
    _, excess = means_and_angles(
        dealer(groups_of(labels)).draw(0), sums, np.eye(len(sizes))[labels].T
    )
    assert excess[0, 1] == pytest.approx(plain(labels) - by_chance, abs=0.12 * by_chance)


@pytest.mark.parametrize(
    ("sizes", "uses", "variety"),
    [
        ((10, 150), (40, 1), 1),  # a few large units, each with a use of its own
        ((12, 150), (1, 40), 0),  # a few small units, among large ones that are all alike
        ((8, 20, 40, 80), (20, 1, 5, 2), 0.5),
    ],
)
def test_unequal_units_and_groups_raise_few_false_alarms(sizes, uses, variety):
    random = np.random.default_rng(0)
    groups = groups_of(np.arange(len(sizes)).repeat(sizes))
    rates = np.repeat(uses, sizes)
    words = [
        drawn(random, random.poisson(rates), variety * random.normal(size=(len(rates), DIM)))
        for _ in range(600)
    ]
    assert 0.02 < np.mean(p_values(groups, words) <= 0.05) < 0.075


def test_speakers_who_span_confounded_strata_raise_few_false_alarms():
    random = np.random.default_rng(0)
    unit = np.arange(60).repeat(3)
    stratum = unit // 12 + np.tile([0, 0, 1], 60)
    party = random.random(60) < np.linspace(0.15, 0.85, 5).repeat(12)
    groups = groups_of(party[unit], stratum, unit)
    words = []
    for _ in range(600):
        habits, periods = random.normal(size=(2, 60, DIM))
        means = habits[groups.part_units] + 5 * periods[groups.part_strata]
        words.append(drawn(random, random.poisson(5, len(means)), means))
    assert 0.02 < np.mean(p_values(groups, words) <= 0.05) < 0.075


def test_permutations_follow_the_number_of_words_and_spare_the_unchanged():
    random = np.random.default_rng(0)
    labels = np.arange(2).repeat(15)
    words = [drawn(random, np.full(30, 3), 3 * labels[:, None] * (n == 0)) for n in range(1096)]
    asked = []

    def sums_of(row):
        asked.append(row)
        return words[row]

    p = dealer(groups_of(labels)).p_values(sums_of, np.arange(1096), None, threads=1)
    assert np.flatnonzero(false_discovery_control(p) <= 0.05).tolist() == [0]
    assert np.mean(np.bincount(asked) == 1) > 0.85  # most words leave after one round
    for level in (0.01, 0.05, 0.2):
        assert np.mean(p <= level) == pytest.approx(level, abs=3 * np.sqrt(level / 1096))


@pytest.mark.parametrize(
    ("group", "stratum"), [("aaabbb", "xxxxxx"), ("aabbcc", "xxxxxx"), ("abbaab", "xxxyyy")]
)
def test_the_smallest_p_is_the_share_of_groupings_like_the_real_one(group, stratum):
    real = list(zip(group, stratum, strict=True))
    dealt = {own for own in permutations(real) if "".join(x for _, x in own) == stratum}
    alike = [
        own
        for own in dealt
        if len(set(zip(group, [x for x, _ in own], strict=True))) == len(set(group))
    ]
    found = smallest_p(groups_of(list(group), list(stratum)))
    assert found == pytest.approx(len(alike) / len(dealt))
