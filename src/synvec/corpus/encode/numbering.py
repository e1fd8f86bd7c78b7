"""Turn a transcript into a vocabulary and the ids of its words, which ends the preparation."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from synvec.corpus.encode.transcript import load_types
from synvec.corpus.encoded import ANNOTATIONS, NO_HEAD, Block, BlockWriter, read_blocks
from synvec.corpus.flaws import warn
from synvec.disk.store import CacheEntry
from synvec.errors import SynvecError, check_flag, check_integer
from synvec.normalize import Normalization
from synvec.vocabulary import EOS, UNK, UNKNOWN, Vocabulary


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
    transcript: CacheEntry, rules: WordRules, spell: Callable[[str], str], folder: Path
) -> dict[str, Any]:
    """Write an `EncodedCorpus` into an empty folder. `spell` turns a type into its word."""
    words, word_of_type = merge_types(load_types(transcript.path), spell)
    kept = np.flatnonzero(words.counts >= max(rules.min_count, 1))
    if not len(kept):
        warn(transcript.facts["warnings"])  # they may say why
        raise SynvecError(
            f"No word occurs corpus.min_count={rules.min_count} times; the commonest occurs "
            f"{words.counts.max()}. Lower corpus.min_count, or give more text."
        )
    kept = kept[_rank(words.select(kept))[: rules.max_words]]
    spellings = words.select(kept).words
    counts = Counter(dict(zip(spellings, words.counts[kept].tolist(), strict=True)))
    n_rare = int(words.counts.sum()) - counts.total()
    if rules.unk and n_rare:
        counts[UNK] += n_rare
    if rules.eos:
        counts[EOS] += transcript.facts["n_sentences"]
    unranked = Vocabulary(list(counts), list(counts.values()))
    vocabulary = unranked.select(_rank(unranked))
    vocabulary.save(folder / "vocabulary.json")

    id_of_word = np.full(len(words.counts), vocabulary.id(UNK) if rules.unk else UNKNOWN, np.int32)
    id_of_word[kept] = vocabulary.ids(spellings)
    eos = vocabulary.id(EOS) if rules.eos else None
    facts = _write_ids(transcript, id_of_word[word_of_type], eos, folder)
    normalization = replace(rules.normalization, phrases=facts.pop("phrases", ()))
    return facts | {"normalization": normalization.to_json()}


def merge_types(types: Vocabulary, spell: Callable[[str], str]) -> tuple[Vocabulary, np.ndarray]:
    """Return the distinct words that `spell` makes of the types, and the word of each type."""
    ids: dict[str, int] = {}
    word_of_type = np.array([ids.setdefault(spell(name), len(ids)) for name in types.words], "i4")
    words = Vocabulary(list(ids))
    np.add.at(words.counts, word_of_type, types.counts)
    return words, word_of_type


def _rank(vocabulary: Vocabulary) -> np.ndarray:
    """Return the words' ids from the commonest, with ties in alphabetical order."""
    alphabetical = np.argsort(np.array(vocabulary.words, object))
    return alphabetical[np.argsort(-vocabulary.counts[alphabetical], kind="stable")]


def _write_ids(
    transcript: CacheEntry, id_of_type: np.ndarray, eos: int | None, folder: Path
) -> dict[str, Any]:
    """Write the sentences as the vocabulary's ids, each with any `eos`, and return their facts."""
    facts = dict(transcript.facts)
    at_end: dict[str, Any] = {"tokens": eos, "heads": NO_HEAD}
    for column in "relations", "tags":
        names = facts[ANNOTATIONS[column]]
        if names and eos is not None:
            at_end[column] = len(names)
            facts[ANNOTATIONS[column]] = [*names, EOS]
    writer = BlockWriter(folder)
    for block in read_blocks(transcript):
        block = replace(block, tokens=id_of_type[block.tokens])
        if eos is not None:
            columns = {
                name: np.insert(values, block.offsets[1:], at_end[name])
                for name, values in block.columns.items()
            }
            block = Block(offsets=block.offsets + np.arange(len(block.offsets)), **columns)
        writer.write(block)
    return facts | {"n_tokens": writer.n_tokens}
