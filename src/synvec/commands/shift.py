"""Rank the words that groups of documents use differently."""

import logging
from collections.abc import Iterator
from itertools import chain

import numpy as np
from omegaconf import DictConfig
from scipy.stats import false_discovery_control

from synvec.commands._question import Lines, Question
from synvec.config.composing import Invocation, as_texts
from synvec.errors import SynvecError, check_integer
from synvec.questions.permutations import LEVEL, Permutations, smallest_p, too_few_units
from synvec.questions.shift import Neighbors, word_shift
from synvec.report import charts

log = logging.getLogger(__name__)
_TWO_GROUPS = "count_a", "count_b", "neighbors_a", "neighbors_b"
_MOST_COURSES = 6  # in one figure


def run(config: DictConfig, invocation: Invocation, prints: bool = True) -> Lines:
    for key in ("min_count", "count", "top"):
        check_integer(key, config[key])
    question = Question(config, invocation)
    groups = question.groups
    if reason := too_few_units(groups):
        raise SynvecError(reason)
    words = sorted(_word_lines(question, config), key=lambda lines: -lines[0]["shift"])

    differ = sum(lines[0]["q"] <= LEVEL for lines in words)
    log.info(f"The groups are {groups}. {differ:,} of {len(words):,} words differ at q <= {LEVEL}.")
    if (floor := smallest_p(groups)) * len(words) > LEVEL:
        log.warning(
            f"With these units no p can fall below {floor:.2g}, so q is small only if many words "
            "differ. To test a few, choose them beforehand as words=[...]."
        )
    top = words[: config.top]
    if len(groups.names) > 2:
        points = [line | {"y": line["drift"]} for own in top[:_MOST_COURSES] for line in own]
        chart = question.chart(points, "drift, in degrees")
    else:
        points = [
            {
                "name": line["word"],
                "y": line["shift"],
                "group": "q at most 0.05" if line["q"] <= LEVEL else "q above 0.05",
            }
            for (line,) in top
        ]
        chart = charts.dots(points, f"shift between {' and '.join(groups.names)}, in degrees")
    return question.answer(list(chain(*words)), list(chain(*top)), chart, prints)


def _word_lines(question: Question, config: DictConfig) -> Iterator[Lines]:
    """Test the words, and yield each one's lines: one for two groups, or else one for each."""
    uses, groups = question.uses, question.groups
    permutations = Permutations(groups, uses.sums(None, groups.part_of), config.seed)
    rows, candidates = _words(question, config)
    p_values = permutations.p_values(question.sums, rows, config.permutations, question.threads)
    q_values = false_discovery_control(p_values)  # Benjamini and Hochberg's
    real = permutations.draw(0)
    neighbors = Neighbors(uses, candidates, config.count)
    min_count = config.min_count  # a config is slow to read
    for row, p, q in zip(rows, p_values, q_values, strict=True):
        shift, angles, means = word_shift(real, groups, question.sums(row))
        # A group keeps its style here. Without it, a use would lean towards the others' words.
        near = neighbors.of(means + real.styles[0], without=row)
        counts = question.counts[:, row].tolist()
        word = {"word": uses.vectors.words[row]}
        test = {"shift": shift, "p": p, "q": q}
        if len(counts) == 2:
            yield [word | test | dict(zip(_TWO_GROUPS, counts + near, strict=True))]
        else:
            drifts, near = _course(counts, angles, near, min_count)
            yield [
                word | {"group": name, "count": count, "drift": drift} | test | {"neighbors": own}
                for name, count, drift, own in zip(groups.names, counts, drifts, near, strict=True)
            ]


def _course(
    counts: list[int], angles: np.ndarray, near: list[str], min_count: int
) -> tuple[np.ndarray, list[str]]:
    """Return each group's drift from the first and its neighbours, unless it has too few uses.

    A mean of a few uses has little direction, but a word always gets its two best groups.
    """
    is_shown = np.array(counts) >= min(min_count, sorted(counts)[-2])
    drifts = np.where(is_shown, angles[is_shown.argmax()], np.nan)
    return drifts, np.where(is_shown, near, "").tolist()


def _words(question: Question, config: DictConfig) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows of the words to test, and of those that may be their neighbours."""
    has_letters = [any(map(str.isalpha, word)) for word in question.vectors.words]
    counts = question.counts * has_letters  # punctuation and numbers are tested only on request
    if words := as_texts(config.words):
        rows = question.used_rows(words, least_groups=2)
    else:
        rows = np.flatnonzero(counts.sum(axis=0) >= 2 * config.min_count)
        rows = rows[[_comparable_uses(question, row) >= config.min_count for row in rows.tolist()]]
    if not len(rows):
        raise SynvecError(
            f"No word has min_count={config.min_count} uses to compare in each of two groups. "
            "Lower it."
        )
    return rows, np.union1d(np.flatnonzero(counts.sum(axis=0) >= config.min_count), rows)


def _comparable_uses(question: Question, row: int) -> int:
    """Count the uses that at least two groups have, each matched by another's in its stratum."""
    uses, groups = question.uses, question.groups
    places, _ = uses.find(row)
    parts = groups.part_of[uses.sentence_of[places]]
    parts = parts[parts >= 0]
    counts = np.zeros((len(groups.names), groups.part_strata.max() + 1), int)
    np.add.at(counts, (groups.of_part[parts], groups.part_strata[parts]), 1)
    matched = np.minimum(counts, counts.sum(axis=0) - counts).sum(axis=1)
    return sorted(matched)[-2]
