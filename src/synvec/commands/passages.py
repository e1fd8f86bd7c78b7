"""Print the sentences that show how a word is used, with their documents."""

import numpy as np
from omegaconf import DictConfig

from synvec.commands._question import Lines, Question
from synvec.config.composing import Invocation, as_texts
from synvec.errors import SynvecError, check_integer
from synvec.questions.passages import passages

_LONGEST_VALUE = 30  # of metadata, in a terminal


def run(config: DictConfig, invocation: Invocation, prints: bool = True) -> Lines:
    check_integer("count", config.count)
    words = as_texts(config.words)
    if not words:
        raise SynvecError("passages needs words, as in 'words=[security]'.")
    question = Question(config, invocation)
    groups = question.groups
    rows = question.used_rows(words)
    lines = [
        line
        for row in rows
        for line in passages(question.uses, groups, row, config.count, question.documents)
    ]

    keys = ["word", "group"] if len(groups.names) > 1 else ["word"]
    columns = question.documents.columns
    filled = dict.fromkeys(key for line in lines for key in line if key in columns)
    keys += [key for key in filled if len(set(columns[key].values())) > 1]
    table = [
        {key: str(line.get(key, ""))[:_LONGEST_VALUE] for key in keys}
        | {"passage": line["passage"]}
        for line in lines
    ]
    sizes = np.bincount(groups.of_sentence + 1, np.diff(question.uses.offsets))[1:]
    points = [
        {"word": question.vectors.words[row], "group": name, "y": 1e5 * counts[row] / size}
        for row in rows
        for name, counts, size in zip(groups.names, question.counts, sizes, strict=True)
    ]
    return question.answer(lines, table, question.chart(points, "uses in 100,000 tokens"), prints)
