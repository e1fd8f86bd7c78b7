"""Place words between two poles, by group."""

import logging
import math
from dataclasses import replace

import numpy as np
from omegaconf import DictConfig

from synvec.commands._question import Lines, Question
from synvec.config.composing import Invocation, as_texts
from synvec.errors import SynvecError
from synvec.questions.axis import direction, scores
from synvec.questions.permutations import Permutations, too_few_units
from synvec.questions.uses import Sums

log = logging.getLogger(__name__)


def run(config: DictConfig, invocation: Invocation, prints: bool = True) -> Lines:
    pairs = [text.split(":") for text in as_texts(config.poles)]
    words = as_texts(config.words)
    if not words or set(map(len, pairs)) != {2}:
        raise SynvecError(
            "axis needs words, and pairs of poles such as 'poles=[he:she,man:woman]'."
        )
    question = Question(config, invocation)
    axis = direction(question.uses, list(map(question.rows, pairs)))
    lines = _placements(question, config, question.used_rows(words), axis)

    low, high = map(", ".join, zip(*pairs, strict=True))
    log.info(f"Scores run from {low} (below 0) to {high} (above 0).")
    if any(line["count"] and math.isnan(line["low"]) for line in lines):
        log.warning("A word that only one unit of a group uses gets no interval there.")
    points = [line | {"y": line["score"]} for line in lines]
    return question.answer(lines, lines, question.chart(points, f"{low} (−) to {high} (+)"), prints)


def _placements(
    question: Question, config: DictConfig, rows: np.ndarray, axis: np.ndarray
) -> Lines:
    """Return a line for each word and group. Its `p` is over all the groups.

    With two groups, `difference` is the second's score less the first's, on both lines. With more,
    it is the line's score less that of the first group that has one.
    """
    uses, groups = question.uses, question.groups

    def projected(sums: Sums) -> Sums:
        return replace(sums, totals=sums.totals @ axis[:, None])

    sums = {row: projected(question.sums(row)) for row in rows}
    all_words = projected(uses.sums(None, groups.part_of))
    permutations = Permutations(groups, all_words, config.seed)
    is_compared = len(groups.names) > 1
    if is_compared and (reason := too_few_units(groups)):
        log.warning(reason)
    p_values = permutations.p_values(sums.__getitem__, rows, config.permutations, threads=1)
    real = permutations.draw(0)
    lines = []
    for row, p in zip(rows, p_values, strict=True):
        means, margins = zip(*scores(real, groups, sums[row]), strict=True)
        first = next((mean for mean in means if not math.isnan(mean)), math.nan)
        for group, (mean, margin) in enumerate(zip(means, margins, strict=True)):
            line = {
                "word": uses.vectors.words[row],
                "group": groups.names[group],
                "score": mean,
                "low": mean - margin,
                "high": mean + margin,
                "count": int(question.counts[group, row]),
            }
            if is_compared:
                line["difference"] = means[1] - means[0] if len(means) == 2 else mean - first
                line["p"] = p
            lines.append(line)
    return lines
