"""A permutation test that spends its permutations on the words that may differ."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import gammaln
from scipy.stats import false_discovery_control

from synvec.questions.contrast import Groupings
from synvec.questions.groups import Groups
from synvec.questions.uses import Sums
from synvec.threads import map_ahead

LEVEL = 0.05
_FIRST_ROUND = 249
_LEAST = 999
_ROUNDING = 1e-4  # the share by which two distances may differ in a tie
_ENOUGH_AS_LARGE = 20  # permutations that match the real distance, after which a word is done
_BYTES_AT_ONCE = 2**27
_BYTES_A_GROUP = 4000  # in one permutation, for a few vectors


class Permutations:
    """Deals the units into groups of the real sizes, within each stratum.

    A unit with parts in several strata moves whole, among the units of its main stratum. Its parts
    are still compared in their own strata.
    """

    def __init__(self, groups: Groups, all_words: Sums, seed: int) -> None:
        self._groups = groups
        self._all_words = all_words
        self._random = np.random.default_rng(seed)
        self._strata = pd.Series(groups.of_unit).groupby(groups.unit_strata).indices.values()

    def draw(self, count: int) -> Groupings:
        """Return the real grouping, and then `count` random ones."""
        labels = np.tile(self._groups.of_unit, (count + 1, 1))
        for units in self._strata:
            labels[1:, units] = self._random.permuted(labels[1:, units], axis=1)
        return Groupings(self._groups, labels, self._all_words)

    def p_values(
        self, sums_of: Callable[[int], Sums], rows: np.ndarray, most: int | None, threads: int
    ) -> np.ndarray:
        """Test each word in rounds, with at most `most` permutations or else as many as q needs.

        A word leaves once enough permutations have matched it. Its p stays valid, since a word that
        goes on had fewer matches than any that left (Besag and Clifford 1991).
        """

        def distances_of(row: int) -> np.ndarray:
            return groupings.contrast(sums_of(row)).distances()

        matches, tried = np.ones((2, len(rows)))  # the real grouping counts as one
        enough = max(_ENOUGH_AS_LARGE, LEVEL * (most or 0))
        size = len(self._groups.of_unit) + _BYTES_A_GROUP * len(self._groups.names)
        done = 0
        while len(open_words := np.flatnonzero(matches <= enough)):
            wanted = (most or _needed(matches / tried)) - done
            count = min(wanted, max(3 * (done + 1), _FIRST_ROUND), _BYTES_AT_ONCE // size + 1)
            if count <= 0:
                break
            groupings = self.draw(count)
            found = map_ahead(distances_of, rows[open_words], threads)
            for word, distances in zip(open_words, found, strict=True):
                others = distances[1:][~np.isnan(distances[1:])]
                tried[word] += len(others)
                matches[word] += np.sum(~(others < distances[0] - _ROUNDING * abs(distances[0])))
            done += count
        return matches / tried


def smallest_p(groups: Groups) -> float:
    """Return the share of all groupings that are the real one, but for the groups' names."""
    sizes = pd.crosstab(groups.of_unit, groups.unit_strata)
    twins = sizes.value_counts()  # groups of the same sizes can swap their names
    same = gammaln(np.append(sizes, twins) + 1).sum()
    return math.exp(same - gammaln(sizes.sum() + 1).sum())


def too_few_units(groups: Groups) -> str | None:
    """Say why no p can be small, if that is so."""
    if round(smallest_p(groups), 9) < LEVEL:
        return None
    return (
        f"There are too few units for any p to fall below {LEVEL}. Each group needs about four, "
        "which under within must share strata with other groups. Set bins or widen them, or choose "
        f"a smaller unit; with one file for each group, unit=sentence. The groups are {groups}."
    )


def _needed(p: np.ndarray) -> int:
    """Return enough permutations for the smallest p to be half of what q <= LEVEL asks for.

    The fewer the words that differ, the smaller a p must be.
    """
    differing = sum(false_discovery_control(p) <= LEVEL) or 1
    return max(_LEAST, math.ceil(2 * len(p) / (LEVEL * differing)))
