"""Choose the short pieces of a corpus in which a teacher reads its words, and batch them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from synvec.corpus.encoded import EncodedCorpus
from synvec.kernels.lanes import kernel
from synvec.vectors.subwords import in_blocks
from synvec.vocabulary import UNKNOWN

_REACH = 4  # words on each side
_SNIPPETS_AT_ONCE = 20_000
_TOKENS_AT_ONCE = 1024
_MOST_CHARACTERS_A_WORD = 50
_MOST_TOKENS_A_SNIPPET = 256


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


def token_batches(
    tokenizer: Any, words: list[str], snippets: list[np.ndarray]
) -> Iterator[np.ndarray]:
    """Yield the tokens of equally long snippets, which need no padding, and each token's word."""
    words = [word[:_MOST_CHARACTERS_A_WORD] for word in words]
    widths = np.array([len(word) + 1 for word in words])
    options = {"truncation": True, "max_length": _MOST_TOKENS_A_SNIPPET}
    for block in in_blocks(len(snippets), _SNIPPETS_AT_ONCE):
        some = snippets[block]
        by_length = defaultdict(list)
        texts = [" ".join(words[word] for word in snippet) for snippet in some]
        found = tokenizer(texts, return_offsets_mapping=True, **options)
        for snippet, ids, spans in zip(some, found.input_ids, found.offset_mapping, strict=True):
            ends = np.array([end for _, end in spans], int)  # 0 for the teacher's own marks
            owners = snippet[np.searchsorted(widths[snippet].cumsum(), ends, side="right")]
            by_length[len(ids)].append((ids, np.where(ends > 0, owners, UNKNOWN)))
        by_length.pop(0, None)
        for length, rows in by_length.items():
            for batch in in_blocks(len(rows), _TOKENS_AT_ONCE // length):
                yield np.array(rows[batch], np.int64).swapaxes(0, 1)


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
