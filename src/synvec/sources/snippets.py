"""Choose the short pieces of a corpus in which a teacher reads its words."""

import numpy as np

from synvec.corpus.encoded import EncodedCorpus
from synvec.kernels.lanes import kernel
from synvec.vocabulary import UNKNOWN

_REACH = 4  # words on each side


def choose_snippets(corpus: EncodedCorpus, least: int) -> list[np.ndarray]:
    """Return runs of word ids, with each word in `least` of them if it occurs that often.

    The rarest words choose first, since the common ones mostly turn up beside them.
    """
    places = _spread_uses(corpus.tokens, corpus.vocabulary.counts, least)
    times = np.zeros(len(places), int)
    chosen = []
    for word in reversed(range(len(places))):
        for place in places[word][places[word] >= 0]:
            if times[word] < least:
                chosen.append(_around(corpus, place))
                times[chosen[-1]] += 1
    return chosen + [np.array([word]) for word in np.flatnonzero(times == 0)]


def _around(corpus: EncodedCorpus, place: int) -> np.ndarray:
    sentence = np.searchsorted(corpus.offsets, place, side="right") - 1
    start, stop = corpus.offsets[sentence : sentence + 2]
    ids = corpus.tokens[max(start, place - _REACH) : min(stop, place + _REACH + 1)]
    return ids[ids != UNKNOWN]


@kernel
def _spread_uses(tokens: np.ndarray, counts: np.ndarray, parts: int) -> np.ndarray:
    """Divide each word's uses into equal parts, and return the last place in each, or -1."""
    places = np.full((len(counts), parts), -1)
    seen = np.zeros(len(counts), np.int64)
    for place, word in enumerate(tokens):
        if word != UNKNOWN:
            places[word, seen[word] * parts // counts[word]] = place
            seen[word] += 1
    return places
