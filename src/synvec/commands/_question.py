"""What `shift`, `axis` and `passages` share: their text, their groups, and how they answer."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from omegaconf import DictConfig

from synvec.conditions import Condition
from synvec.config.building import build
from synvec.config.composing import (
    Invocation,
    as_texts,
    compose,
    open_store,
    search_path,
    thread_count,
)
from synvec.config.quoting import key_of
from synvec.corpus.steps.phrases import given_phrases
from synvec.errors import SynvecError, check_choice, check_integer
from synvec.questions.groups import Groups
from synvec.questions.uses import Uses
from synvec.report import charts
from synvec.runs.best import reference_to
from synvec.runs.directory import run_at
from synvec.runs.printing import aligned, as_csv
from synvec.runs.replay import corpus_overrides

Lines = list[dict[str, Any]]


class Question:
    """Loads the vectors and the corpus of a question, and divides the documents into groups."""

    def __init__(self, config: DictConfig, invocation: Invocation) -> None:
        check_choice("format", config.format, ("table", "csv"))
        check_integer("window", config.window)
        self._format = config.format
        self._out = config.out and charts.figure_path(config.out)
        where = _conditions(config.where)
        conditions = _conditions(config.groups)
        reference = reference_to(str(config.vectors), config)
        self.vectors = reference.vectors.postprocessed(**config.postprocess)

        typed = set(map(key_of, invocation.overrides))
        recorded = [] if "corpus" in typed else _recorded_corpus(reference.path)
        overrides = [*search_path(invocation.folders), *recorded, *invocation.overrides]
        config = compose(invocation.config_name, overrides)
        corpus = build(config.corpus)
        store = open_store(config)
        threads = thread_count(config)
        if corpus.needs_parser("words"):
            for override in recorded:  # loading a parser's model runs its code
                if override.startswith("parser.model") and key_of(override) not in typed:
                    raise SynvecError(
                        f"The run's corpus was parsed with {override}. If you trust that model, "
                        f"add it to this command, with {recorded[1]}."
                    )
            corpus = corpus.parsed(store, build(config.parser), threads)
        self.text = corpus.transcript(store, threads)
        self.documents = corpus.documents(store, threads)

        chosen = self.documents.meeting([*corpus.selection.where, *where])
        self.groups = Groups.of(self.documents, chosen, config.by, conditions, config.unit)
        rule = self.vectors.normalization
        text = self.text
        if rule.phrases:
            text = given_phrases(replace(rule, phrases=()), rule.phrases).applied(text, store)
        self.uses = Uses(text, self.documents, self.vectors, config.window)
        members = (self.groups.of_sentence == group for group in range(len(self.groups.names)))
        self.counts = np.array([self.uses.counts_in(own) for own in members])  # [groups, words]

    def used_rows(self, words: list[str], in_each_group: bool = False) -> np.ndarray:
        """Return the words' rows, and refuse a word that the chosen documents do not use."""
        rows = self.rows(list(dict.fromkeys(words)))
        for row in rows:
            counts = self.counts[:, row]
            if not (counts.all() if in_each_group else counts.any()):
                found = ", ".join(map("{} in {}".format, counts, self.groups.names))
                raise SynvecError(f"There are too few uses of {self.vectors.words[row]}: {found}.")
        return rows

    def rows(self, words: list[str]) -> np.ndarray:
        """Return the words' rows, and refuse a word that has no vector."""
        if unknown := [word for word in words if word not in self.vectors]:
            raise SynvecError(
                f"The vocabulary does not have: {', '.join(unknown)}. A word needs "
                "corpus.min_count occurrences, and a phrase needs corpus.phrases, in training."
            )
        return self.vectors.ids(words)

    def answer(self, lines: Lines, table: Lines, chart: charts.Chart, prints: bool) -> Lines:
        """Save the chart if `out` is set, and print `lines` as CSV or `table` for a terminal."""
        if self._out:
            charts.save(chart, self._out)
        if prints and self._format == "csv":
            print(as_csv(lines, first=list(lines[0])), end="")
        elif prints:
            print(aligned([list(table[0]), *([*map(_shown, line.values())] for line in table)]))
        return lines


def _conditions(value: Any) -> list[Condition]:
    return [Condition.of(text, "year>=1946") for text in as_texts(value)]


def _recorded_corpus(source: Path) -> list[str]:
    """Return the overrides of the corpus that the vectors at `source` were trained on."""
    run = run_at(source)
    if run and (overrides := corpus_overrides(run.read()[0])):
        return overrides
    raise SynvecError(
        f"{source} does not say what its text is. Name it, as in corpus=table corpus.path=FILE."
    )


def _shown(value: Any) -> str:
    return f"{value:.3f}".replace("nan", "") if isinstance(value, float) else str(value)
