"""What `shift`, `axis` and `passages` share: their text, their groups, and how they answer."""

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
from synvec.corpus.base import Corpus
from synvec.disk.store import Store
from synvec.errors import SynvecError, check_choice, check_integer
from synvec.questions.groups import divide
from synvec.questions.uses import Sums, Uses
from synvec.report import charts
from synvec.runs.best import reference_to
from synvec.runs.directory import run_at
from synvec.runs.printing import aligned, as_csv, is_number
from synvec.runs.replay import corpus_overrides
from synvec.vectors.provenance import UNRECORDED_TEXT, Provenance

Lines = list[dict[str, Any]]


class Question:
    """Loads the vectors and the corpus of a question, and divides the documents into groups."""

    def __init__(self, config: DictConfig, invocation: Invocation) -> None:
        check_choice("format", config.format, ("table", "csv"))
        check_integer("window", config.window)
        if config.get("permutations") is not None:
            check_integer("permutations", config.permutations, minimum=19, maximum=10**7)
        self._format = config.format
        self._out = config.out and charts.figure_path(config.out)
        self._by = config.by
        where, groups = _conditions(config.where), _conditions(config.groups)
        if config.by and groups:
            raise SynvecError("Give either by or groups, and not both.")
        must_compare = groups or config.within or invocation.config_name == "shift"
        if must_compare and not config.by and len(groups) < 2:
            raise SynvecError(
                "A comparison needs two groups or more: by=COLUMN, or conditions such as "
                "'groups=[year<=1900,year>=1946]'."
            )
        reference = reference_to(str(config.vectors), config)
        vectors = reference.vectors.postprocessed(**config.postprocess)

        typed = set(map(key_of, invocation.overrides))
        recorded = [] if "corpus" in typed else _recorded_corpus(reference.path)
        overrides = [*search_path(invocation.folders), *recorded, *invocation.overrides]
        config = compose(invocation.config_name, overrides)
        corpus = build(config.corpus)
        store = open_store(config)
        threads = thread_count(config)
        self.threads = threads
        if recorded and "corpus.path" not in typed:
            _check_unchanged(corpus, store, vectors.provenance)
        if corpus.needs_parser("words"):
            for override in recorded:  # loading a parser's model runs its code
                if override.startswith("parser.model") and key_of(override) not in typed:
                    raise SynvecError(
                        f"The run's corpus was parsed with {override}. If you trust that model, "
                        f"add it to this command, with {recorded[1]}."
                    )
            corpus = corpus.parsed(store, build(config.parser), threads)
        text = corpus.transcript(store, threads)
        self.documents = corpus.documents(store, threads)
        uses = Uses(text, vectors, config.window)
        self.uses = uses
        self.vectors = uses.vectors

        texts = np.split(uses.tokens, uses.offsets[self.documents.bounds[1:-1]])
        by, within, unit = (config[key] and str(config[key]) for key in ("by", "within", "unit"))
        where += corpus.selection.where
        self.groups = divide(self.documents, texts, where, groups, by, within, unit, config.bins)
        self.counts = uses.counts_in(self.groups.of_sentence)  # [groups, words]

    def sums(self, row: int) -> Sums:
        """Return a word's uses in each part of a unit, with their weights."""
        return self.uses.sums(row, self.groups.part_of).discounted()

    def used_rows(self, words: list[str], least_groups: int = 1) -> np.ndarray:
        """Return the words' rows, once each, and refuse a word that too few groups use."""
        rows = np.array(list(dict.fromkeys(self.rows(words))))
        for row in rows:
            counts = self.counts[:, row]
            if np.count_nonzero(counts) < least_groups:
                found = ", ".join(map("{} in {}".format, counts, self.groups.names))
                raise SynvecError(
                    f"There are too few uses of {self.vectors.words[row]}: {found:.400}."
                )
        return rows

    def rows(self, words: list[str]) -> np.ndarray:
        """Return the words' rows, and refuse a word that has no vector."""
        if unknown := [word for word in words if word not in self.vectors]:
            raise SynvecError(
                f"The vocabulary does not have: {', '.join(unknown)}. A word needs "
                "corpus.min_count occurrences, and a phrase needs corpus.phrases, in training."
            )
        return self.vectors.ids(words)

    def chart(self, points: Lines, title: str) -> charts.Chart:
        """Plot points that have `word`, `group` and `y`, as courses if the groups have an order."""
        names, positions = self.groups.names, self.groups.positions
        if len(names) <= 2 or not all(map(is_number, positions)):
            return charts.dots([point | {"name": point["word"]} for point in points], title)
        courses = [
            point | {"x": positions[names.index(point["group"])], "group": point["word"]}
            for point in points
        ]
        return charts.lines({title: courses}, self._by, may_be_log=False)

    def answer(self, lines: Lines, table: Lines, chart: charts.Chart, prints: bool) -> Lines:
        """Save the chart if `out` is set, and print `lines` as CSV or `table` for a terminal."""
        if self._out:
            charts.save(chart, self._out)
        if prints and self._format == "csv":
            filled = [{key: x for key, x in line.items() if x == x} for line in lines]  # no NaN
            print(as_csv(filled, first=list(lines[0])), end="")
        elif prints:
            print(aligned([list(table[0]), *([*map(_shown, line.values())] for line in table)]))
        return lines


def _conditions(value: Any) -> list[Condition]:
    return [Condition.of(text, "year>=1946") for text in as_texts(value)]


def _check_unchanged(corpus: Corpus, store: Store, provenance: Provenance) -> None:
    """Refuse a run's corpus whose files are no longer those that the vectors were trained on."""
    seen = {text.digest for text in provenance.texts}
    files = corpus.files()
    if files and seen and seen.isdisjoint([UNRECORDED_TEXT.digest, store.digest_files(files)]):
        raise SynvecError(
            f"{corpus.origin} has changed since the vectors were trained on it. Train again, or "
            "name it with corpus.path= to ask about the new text."
        )


def _recorded_corpus(source: Path) -> list[str]:
    """Return the overrides of the corpus that the vectors at `source` were trained on."""
    run = run_at(source)
    if run and (overrides := corpus_overrides(run.read()[0])):
        return overrides
    raise SynvecError(
        f"{source} does not say what its text is. Name it, as in corpus=table corpus.path=FILE."
    )


def _shown(value: Any) -> str:
    return f"{value:.3g}".replace("nan", "") if isinstance(value, float) else str(value)
