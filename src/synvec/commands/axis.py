"""Place words between two poles, by group."""

import logging
import math

from omegaconf import DictConfig

from synvec.commands._question import Lines, Question
from synvec.config.composing import Invocation, as_texts
from synvec.errors import SynvecError
from synvec.questions.axis import direction, placements
from synvec.report import charts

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
    lines = list(placements(question.uses, question.groups, question.used_rows(words), axis))

    low, high = map(", ".join, zip(*pairs, strict=True))
    log.info(f"Scores run from {low} (below 0) to {high} (above 0).")
    if any(line["count"] and math.isnan(line["low"]) for line in lines):
        log.warning("A word that only one unit of a group uses gets no interval there.")
    points = [line | {"name": line["word"], "y": line["score"]} for line in lines]
    return question.answer(lines, lines, charts.dots(points, f"from {low} to {high}"), prints)
