"""What `shift`, `axis` and `passages` share: their text, their groups, and how they answer."""

import logging
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from omegaconf import DictConfig, OmegaConf, open_dict

from synvec.conditions import Condition
from synvec.config.building import build, flattened
from synvec.config.composing import CONF, Invocation, as_texts, compose, open_store, thread_count
from synvec.config.quoting import key_of, literal
from synvec.corpus.stages.phrases import given_phrases
from synvec.errors import SynvecError, check_choice, check_integer
from synvec.questions.groups import Groups
from synvec.questions.uses import Uses
from synvec.report import charts
from synvec.runs.best import resolve_run
from synvec.runs.directory import Run
from synvec.runs.printing import aligned, as_csv
from synvec.vectors.loading import load_vectors

log = logging.getLogger(__name__)
_PLAIN_KEY = re.compile(r"(corpus|parser)(\.[a-z]\w*)+")  # and so no `_target_`
Lines = list[dict[str, Any]]


class Question:
    def __init__(self, config: DictConfig, invocation: Invocation) -> None:
        check_choice("format", config.format, ("table", "csv"))
        check_integer("window", config.window)
        self._format, self._out = config.format, config.out and charts.figure_path(config.out)
        where, conditions = (
            [Condition.of(text, "year>=1946") for text in as_texts(config[key])]
            for key in ("where", "groups")
        )
        source = resolve_run(str(config.vectors), config.output_dir)
        self.vectors, config = (
            load_vectors(config, source),
            _with_corpus(config, invocation, source),
        )
        corpus, store, threads = build(config.corpus), open_store(config), thread_count(config)
        if corpus.needs_parser("words"):
            corpus = corpus.parsed(store, build(config.parser), threads)
        self.text, self.documents = (
            corpus.transcript(store, threads),
            corpus.documents(store, threads),
        )
        chosen = self.documents.meeting([*corpus.selection.where, *where])
        by, unit = (None if config[key] is None else str(config[key]) for key in ("by", "unit"))
        self.groups = Groups.of(self.documents, chosen, by, conditions, unit)
        rule, words = self.vectors.normalization, self.text
        if rule.phrases:
            words = given_phrases(replace(rule, phrases=()), rule.phrases).applied(words, store)
        self.uses = Uses(words, self.documents, self.vectors, config.window)
        members = (self.groups.of_sentence == group for group in range(len(self.groups.names)))
        self.counts = np.array([self.uses.counts_in(own) for own in members])  # [groups, words]

    def rows(self, words: list[str], in_each_group: bool = False) -> np.ndarray:
        """Of words that the vectors have, and that the chosen documents use."""
        rows = self.known(list(dict.fromkeys(words)))
        for row, counts in zip(rows, self.counts[:, rows].T, strict=True):
            if not (counts.all() if in_each_group else counts.any()):
                found = (
                    f"{n} in {name}" for name, n in zip(self.groups.names, counts, strict=True)
                )
                word = self.vectors.words[row]
                raise SynvecError(f"There are too few uses of {word}: {', '.join(found)}.")
        return rows

    def known(self, words: list[str]) -> np.ndarray:
        if unknown := [word for word in words if word not in self.vectors]:
            raise SynvecError(
                f"The vocabulary does not have: {', '.join(unknown)}. A word needs "
                "corpus.min_count occurrences, and a phrase needs corpus.phrases, in training."
            )
        return self.vectors.ids(words)

    def answer(self, lines: Lines, table: Lines, chart: charts.Chart, prints: bool) -> Lines:
        """`table` is what a terminal shows of the `lines`."""
        if self._out:
            charts.save(charts.as_svg(chart), self._out)
            log.info(f"The figure is {self._out}")
        if prints and self._format == "csv":
            print(as_csv(lines, first=list(lines[0])), end="")
        elif prints:
            print(aligned([list(table[0]), *([*map(_shown, line.values())] for line in table)]))
        return lines


def _with_corpus(config: DictConfig, invocation: Invocation, source: Path) -> DictConfig:
    """The corpus that the user names, or else the run's, with any of its keys that are typed."""
    typed = [o for o in invocation.overrides if key_of(o).startswith(("corpus", "parser"))]
    if any(key_of(override) == "corpus" for override in typed):
        return config
    run = Run(source.parent if source.name == "vectors" else source)
    record = run.read()[0] if (run.path / "run.json").is_file() else None
    options = {group: [x.stem for x in (CONF / group).iterdir()] for group in ("corpus", "parser")}
    if record is None or record.choices.get("corpus") not in options["corpus"]:
        raise SynvecError(
            f"{source} does not say what its text is. Name it, as in corpus=table corpus.path=FILE."
        )
    # The run may be a stranger's, so it chooses only among our own options and their plain values.
    chosen = [f"{k}={x}" for k, x in record.choices.items() if x in options.get(k, ())]
    keys = flattened(OmegaConf.to_container(compose("train", chosen)))
    own = [
        f"{key}={literal(value)}"
        for key, value in record.settings.items()
        if key in keys and _PLAIN_KEY.fullmatch(key) and _is_plain(value)
    ]
    trained, config = compose("train", [*chosen, *own, *typed]), config.copy()
    with open_dict(config):
        config.update({group: trained._get_node(group) for group in options})
    return config


def _is_plain(value: Any) -> bool:
    return all(map(_is_plain, value)) if isinstance(value, list) else not isinstance(value, dict)


def _shown(value: Any) -> str:
    return f"{value:.3f}".replace("nan", "") if isinstance(value, float) else str(value)
