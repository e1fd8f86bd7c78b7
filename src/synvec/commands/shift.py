"""Rank the words that two groups of documents use differently."""

import logging

import numpy as np
from omegaconf import DictConfig

from synvec.commands._question import Lines, Question
from synvec.config.composing import Invocation, as_texts
from synvec.errors import SynvecError, check_integer
from synvec.questions.shift import Deals, shifts
from synvec.report import charts

log = logging.getLogger(__name__)
_MOST_PERMUTATIONS, _LEVEL = 100_000, 0.05


def run(config: DictConfig, invocation: Invocation, prints: bool = True) -> Lines:
    for key in ("min_count", "count", "top"):
        check_integer(key, config[key])
    check_integer("permutations", config.permutations, 19, _MOST_PERMUTATIONS)
    if config.by is None and not config.groups:
        raise SynvecError("shift needs two groups: by=COLUMN, or 'groups=[year<=1900,year>=1946]'.")
    question = Question(config, invocation)
    groups, counts = question.groups, question.counts
    deals = Deals(groups, config.permutations, config.seed)
    is_word = np.array([any(map(str.isalpha, word)) for word in question.vectors.words])
    if words := as_texts(config.words):
        rows = question.rows(words, in_each_group=True)
    elif not len(rows := np.flatnonzero(is_word & (counts.min(axis=0) >= config.min_count))):
        raise SynvecError(
            f"No word has min_count={config.min_count} uses in each group; the most is "
            f"{counts.min(axis=0)[is_word].max(initial=0)}. Lower it."
        )
    is_common = is_word & (counts.sum(axis=0) >= config.min_count)
    neighbors = np.union1d(np.flatnonzero(is_common), rows)
    lines = shifts(question.uses, groups, deals, rows, neighbors, config.count)

    sizes = zip("ab", groups.names, np.bincount(groups.of_unit), strict=True)
    named = " and ".join(f"{side} is {name} ({size:,} units)" for side, name, size in sizes)
    clear = sum(line["q"] <= _LEVEL for line in lines)
    log.info(f"Group {named}. {clear:,} of {len(lines):,} words differ at q <= {_LEVEL}.")
    verdicts = {True: f"q at most {_LEVEL}", False: f"q above {_LEVEL}"}
    points = [
        {"name": line["word"], "y": line["shift"], "group": verdicts[line["q"] <= _LEVEL]}
        for line in lines[: config.top]
    ]
    chart = charts.dots(points, f"shift between {' and '.join(groups.names)}")
    return question.answer(lines, lines[: config.top], chart, prints)
