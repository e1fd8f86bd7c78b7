"""The sentences that best show how a group uses a word."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from synvec.corpus.documents import Documents
from synvec.questions.groups import Groups
from synvec.questions.uses import Uses
from synvec.vectors.pooling import unit_rows

_REACH = 40  # tokens on each side of the word, in a very long sentence


def passages(
    uses: Uses, groups: Groups, row: int, count: int, documents: Documents
) -> Iterator[dict[str, Any]]:
    """Yield each group's sentences that are least like the other groups' in the same strata.

    With one group, they are the most typical. A sentence that recurs is shown once.
    """
    sentence_numbers = np.where(groups.of_sentence < 0, -1, np.arange(len(groups.of_sentence)))
    sums = uses.sums(row, sentence_numbers)
    sentences = sums.slots
    vectors = unit_rows(sums.totals)
    strata = groups.part_strata[groups.part_of[sentences]]
    places, _ = uses.find(row)
    place_in = dict(zip(uses.sentence_of[places], places, strict=True))
    for group, name in enumerate(groups.names):
        own = groups.of_sentence[sentences] == group
        leaning = _weights(own, strata) @ vectors
        shown: dict[str, int] = {}
        for sentence in sentences[own][np.argsort(-vectors[own] @ leaning)]:
            shown.setdefault(_around(uses, sentence, place_in[sentence]), sentence)
            if len(shown) == count:
                break
        for passage, sentence in shown.items():
            line = {"word": uses.vectors.words[row], "group": name, "passage": passage}
            document = int(documents.bounds.searchsorted(sentence, "right")) - 1
            yield line | documents.metadata(document) | line  # which a column may not replace


def _weights(own: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Return the weights that give a group's uses less the others' in the same strata."""
    shares = np.bincount(strata, own)[strata] / np.bincount(strata)[strata]
    return own - shares if (own != shares).any() else own


def _around(uses: Uses, sentence: int, place: int) -> str:
    """Return a sentence's text, cut to the tokens around a use if it is very long."""
    start, end = uses.offsets[sentence : sentence + 2]
    first, last = max(start, place - _REACH), min(end, place + _REACH + 1)
    words = [uses.spellings[token] for token in uses.tokens[first:last]]
    if first > start:
        words.insert(0, "...")
    if last < end:
        words.append("...")
    return " ".join(words)
