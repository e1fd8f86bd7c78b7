import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from synvec.vectors.subwords import NGrams, Subwords


def plain_hash(text):
    state = 2166136261
    for byte in text.encode():
        state = (state ^ (byte - 256 * (byte > 127)) % 2**32) * 16777619 % 2**32
    return state


def plain_buckets(word, ngrams):
    wrapped = f"<{word}>" * (word != "</s>")
    return [
        plain_hash(wrapped[start : start + n]) % ngrams.buckets
        for start in range(len(wrapped))
        for n in range(ngrams.min_n, min(ngrams.max_n, len(wrapped) - start) + 1)
        if n > 1 or 0 < start < len(wrapped) - 1
    ]


def test_the_plain_hash_is_fasttexts():
    hashes = [plain_hash(text) for text in ("<wh", "öße", "日本語")]
    assert hashes == [1048167652, 3937147321, 308035559]


@given(st.lists(st.text(max_size=9) | st.just("</s>")), st.integers(1, 4), st.integers(0, 4))
def test_ngrams_are_taken_and_hashed_as_a_plain_loop_does(words, min_n, more):
    ngrams = NGrams(min_n, min_n + more, 2_000_000)
    offsets, buckets = ngrams.of(words)
    found = [buckets[offsets[i] : offsets[i + 1]].tolist() for i in range(len(words))]
    assert found == [plain_buckets(word, ngrams) for word in words]


def test_a_bucket_without_a_vector_counts_as_zeros():
    ngrams = NGrams(4, 4, 1000)
    trained = np.array(plain_buckets("abc", ngrams)[:1], np.int32)  # <abc
    subwords = Subwords(ngrams, trained, np.float32([[6, 3]]))
    assert subwords.compose(["abcd", "xyz", "a"]).tolist() == [[2, 1], [0, 0], [0, 0]]
