"""The last stage of preparation: from a transcript to a vocabulary and its ids."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from synvec.corpus.encode.arrays import BlockWriter, read_blocks
from synvec.corpus.encode.spans import Spans
from synvec.corpus.encode.transcript import Types
from synvec.corpus.encode.type_table import TypeTable
from synvec.corpus.encoded import ANNOTATIONS, NO_HEAD, Block
from synvec.disk.store import Entry
from synvec.errors import SynvecError, check_flag, check_integer
from synvec.normalize import Normalization
from synvec.vocabulary import EOS, UNK, UNKNOWN, Vocabulary

_TYPES_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class WordRules:
    """Which strings are the same word, and which words get a vector."""

    normalization: Normalization
    min_count: int
    max_words: int | None
    unk: bool
    eos: bool

    def __post_init__(self) -> None:
        check_integer("corpus.min_count", self.min_count, minimum=0)
        if self.max_words is not None:
            check_integer("corpus.max_words", self.max_words)
        check_flag("corpus.unk", self.unk)
        check_flag("corpus.eos", self.eos)

    def settings(self) -> dict[str, Any]:
        return vars(self) | {"normalization": self.normalization.settings()}


def encode(
    transcript: Entry, rules: WordRules, spell: Callable[[str], str], folder: Path
) -> dict[str, Any]:
    """Write an `EncodedCorpus` into an empty folder. `spell` turns a type into its word."""
    words, word_of_type = merge_types(Types.load(transcript.path), spell)
    kept = _frequent(words, rules)
    vocabulary = _vocabulary(words, kept, rules, transcript.facts["n_sentences"])
    vocabulary.save(folder / "vocabulary.json")

    id_of_word = np.full(len(words.counts), vocabulary.id(UNK) if rules.unk else UNKNOWN, np.int32)
    id_of_word[kept] = vocabulary.ids(words.spellings[kept].strings())
    eos = vocabulary.id(EOS) if rules.eos else None
    facts = _rewrite(transcript, id_of_word[word_of_type], eos, folder)
    facts = transcript.facts | facts
    rule = replace(rules.normalization, phrases=facts.pop("phrases", ()))
    return facts | {"normalization": rule.to_json()}


def merge_types(types: Types, spell: Callable[[str], str]) -> tuple[Types, np.ndarray]:
    """The distinct words, and the word of each type."""
    table, parts = TypeTable(), []
    for start in range(0, len(types.counts), _TYPES_AT_ONCE):
        strings = types.spellings[start : start + _TYPES_AT_ONCE].strings()
        parts.append(table.ids(Spans.of(map(spell, strings))))
    word_of_type, counts = np.concatenate(parts), np.zeros(len(table), np.int64)
    np.add.at(counts, word_of_type, types.counts)
    return Types(table.types(), counts), word_of_type


def _frequent(words: Types, rules: WordRules) -> np.ndarray:
    """The words that pass the minimum count and the cap."""
    passing = np.flatnonzero(words.counts >= max(rules.min_count, 1))
    if not len(passing):
        raise SynvecError(
            f"No word occurs corpus.min_count={rules.min_count} times; the commonest occurs "
            f"{words.counts.max()}. Lower corpus.min_count, or give more text."
        )
    if rules.max_words is None:
        return passing
    ranking = _rank(words.spellings[passing].strings(), words.counts[passing])
    return passing[ranking[: rules.max_words]]


def _vocabulary(words: Types, kept: np.ndarray, rules: WordRules, n_sentences: int) -> Vocabulary:
    spellings, kept_counts = words.spellings[kept].strings(), words.counts[kept]
    counts = Counter(dict(zip(spellings, kept_counts.tolist(), strict=True)))
    if rules.unk and (n_rare := int(words.counts.sum() - kept_counts.sum())):
        counts[UNK] += n_rare
    if rules.eos:
        counts[EOS] += n_sentences
    unranked = Vocabulary(list(counts), list(counts.values()))
    return unranked.select(_rank(unranked.words, unranked.counts))


def _rank(words: list[str], counts: np.ndarray) -> np.ndarray:
    """Commonest first, and ties in alphabetical order."""
    alphabetical = np.array(sorted(range(len(words)), key=words.__getitem__))
    return alphabetical[np.argsort(-counts[alphabetical], kind="stable")]


def _rewrite(
    transcript: Entry, id_of_type: np.ndarray, eos: int | None, folder: Path
) -> dict[str, Any]:
    names = {key: transcript.facts[key] for key in ("relation_names", "tag_names")}
    if eos is not None:
        names = {key: own and [*own, EOS] for key, own in names.items()}
    last = {name: len(names[key] or ()) - 1 for name, key in ANNOTATIONS.items()}
    writer = BlockWriter(folder)
    for block in read_blocks(transcript):
        block = replace(block, tokens=id_of_type[block.tokens])
        writer.write(block if eos is None else _with_eos(block, eos, last | {"heads": NO_HEAD}))
    return {"n_tokens": writer.n_tokens} | names


def _with_eos(block: Block, eos: int, annotations: dict[str, int]) -> Block:
    ends, offsets = block.offsets[1:], block.offsets + np.arange(len(block.offsets))
    columns = {k: np.insert(own, ends, annotations[k]) for k, own in block.annotations.items()}
    return Block(np.insert(block.tokens, ends, eos), offsets, **columns)
