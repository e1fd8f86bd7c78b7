"""Print the sentences that show how a word is used, with their documents."""

from omegaconf import DictConfig

from synvec.commands._question import Lines, Question
from synvec.config.composing import Invocation, as_texts
from synvec.errors import SynvecError, check_integer
from synvec.questions.passages import passages
from synvec.report import charts

_LONGEST_VALUE = 30  # of metadata, in a terminal


def run(config: DictConfig, invocation: Invocation, prints: bool = True) -> Lines:
    check_integer("count", config.count)
    words = as_texts(config.words)
    if not words:
        raise SynvecError("passages needs words, as in 'words=[security]'.")
    question = Question(config, invocation)
    groups = question.groups
    rows = question.used_rows(words)
    lines = list(
        passages(question.uses, groups, rows, config.count, question.text, question.documents)
    )

    keys = ["word", "group"] if len(groups.names) > 1 else ["word"]
    keys += [key for key, own in question.documents.columns.items() if len(set(own.values())) > 1]
    table = [
        {key: str(line.get(key, ""))[:_LONGEST_VALUE] for key in keys}
        | {"passage": line["passage"]}
        for line in lines
    ]
    points = [
        {"name": question.vectors.words[row], "group": name, "y": 1e5 * counts[row] / counts.sum()}
        for row in rows
        for name, counts in zip(groups.names, question.counts, strict=True)
    ]
    return question.answer(lines, table, charts.dots(points, "uses in 100,000 tokens"), prints)
