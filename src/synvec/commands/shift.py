"""Rank the words that two groups of documents use differently."""

import logging

import numpy as np
from omegaconf import DictConfig

from synvec.commands._question import Lines, Question
from synvec.config.composing import Invocation, as_texts
from synvec.errors import SynvecError, check_integer
from synvec.questions.shift import Permutations, shifts
from synvec.report import charts

log = logging.getLogger(__name__)


def run(config: DictConfig, invocation: Invocation, prints: bool = True) -> Lines:
    for key in ("min_count", "count", "top"):
        check_integer(key, config[key])
    check_integer("permutations", config.permutations, minimum=19, maximum=100_000)
    if config.by is None and not config.groups:
        raise SynvecError("shift needs two groups: by=COLUMN, or 'groups=[year<=1900,year>=1946]'.")
    question = Question(config, invocation)
    groups = question.groups
    permutations = Permutations(groups, config.permutations, config.seed)
    has_letters = [any(map(str.isalpha, word)) for word in question.vectors.words]
    counts = question.counts * has_letters  # punctuation and numbers are tested only on request
    if words := as_texts(config.words):
        rows = question.used_rows(words, in_each_group=True)
    else:
        rows = np.flatnonzero(counts.min(axis=0) >= config.min_count)
    if not len(rows):
        raise SynvecError(
            f"No word has min_count={config.min_count} uses in each group; the most is "
            f"{counts.min(axis=0).max()}. Lower it."
        )
    neighbors = np.union1d(np.flatnonzero(counts.sum(axis=0) >= config.min_count), rows)
    lines = shifts(question.uses, groups, permutations, rows, neighbors, config.count)

    a, b = map("{} ({:,} units)".format, groups.names, np.bincount(groups.of_unit))
    differ = sum(line["q"] <= 0.05 for line in lines)
    log.info(
        f"Group a is {a} and b is {b}. {differ:,} of {len(lines):,} words differ at q <= 0.05."
    )
    top = lines[: config.top]
    points = [
        {
            "name": line["word"],
            "y": line["shift"],
            "group": "q at most 0.05" if line["q"] <= 0.05 else "q above 0.05",
        }
        for line in top
    ]
    chart = charts.dots(points, f"shift between {' and '.join(groups.names)}")
    return question.answer(lines, top, chart, prints)
