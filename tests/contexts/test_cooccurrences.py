from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synvec.contexts.cooccurrences import CooccurrenceFile
from synvec.contexts.linear import Linear
from synvec.contexts.representations import Unbound
from synvec.disk.store import Store
from synvec.kernels.counting import KeyCounter, KeyIndex
from synvec.kernels.hashing import scramble
from tests.contexts import plain
from tests.contexts.test_extractor import DEPS, STANFORD, flat, window


def cells_of(extractor, folder, weighting="flat"):
    cells = CooccurrenceFile(
        extractor, weighting=weighting, memory_bytes=2**20, store=Store(folder)
    )
    words, contexts = extractor.words.words, extractor.contexts.words
    rows = zip(*cells.read(0, cells.n_cells), strict=True)
    return {(words[word], contexts[context]): count for word, context, count in rows}


def test_table_3(extractor_of, tmp_path):
    linear = cells_of(extractor_of([STANFORD], window(1), Unbound()), tmp_path)
    deps = cells_of(extractor_of([STANFORD], DEPS, Unbound()), tmp_path)
    assert len(linear) == 10 and len(deps) == 8
    assert set(linear.values()) == set(deps.values()) == {1}
    assert ("discovers", "telescope") in deps.keys() - linear.keys()


@given(plain.treebanks, st.integers(1, 7), st.sampled_from(["flat", "harmonic"]))
def test_counts_match_a_dictionary(extractor_of, tmp_path, sentences, size, weighting):
    expected = Counter()
    for rows in sentences:
        for word, near in plain.linear_bags(rows, plain.vocabulary(sentences, 1), size, False):
            for context, offset in near:
                expected[word, context] += 1 if weighting == "flat" else 1 / abs(int(offset))
    extractor = extractor_of(sentences, Linear(window=size, close_gaps=False), Unbound())
    assert cells_of(extractor, tmp_path, weighting) == pytest.approx(dict(expected))


def test_a_pair_is_counted_exactly_past_2_to_the_24(extractor_of, tmp_path):
    length, repeats = 300, 189
    extractor = extractor_of(flat("a " * length) * repeats, window(length), Unbound())
    assert repeats * length * (length - 1) > 2**24
    assert cells_of(extractor, tmp_path) == {("a", "a"): repeats * length * (length - 1)}


def tallied(folder, keys, memory_bytes):
    tally = KeyCounter(folder / "spill", memory_bytes)
    for part in np.array_split(keys, 7):
        tally.add(scramble(part), np.ones(len(part), np.int64))
    spilled = (folder / "spill").exists()
    return np.hstack([np.array(piece) for piece in tally.drain()]), spilled


def test_spilling_changes_neither_the_counts_nor_their_order(tmp_path):
    keys = np.random.default_rng(0).zipf(1.1, 60_000) % 2**62 - 1
    (roomy, spilled), (tight, tight_spilled) = (tallied(tmp_path, keys, b) for b in (2**30, 2**16))
    assert tight_spilled and not spilled
    assert np.array_equal(roomy, tight)
    assert dict(zip(*tight.tolist(), strict=True)) == Counter(keys.tolist())
    assert not list(tmp_path.iterdir())


def test_keys_come_out_shuffled(tmp_path):
    (keys, _), _ = tallied(tmp_path, np.arange(20_000), 2**30)
    assert abs(np.corrcoef(keys, np.arange(20_000))[0, 1]) < 0.03
    assert abs(np.corrcoef(keys[1:], keys[:-1])[0, 1]) < 0.03


@given(st.lists(st.integers(0, 2**62), unique=True), st.lists(st.integers(0, 5)))
def test_a_key_index_is_list_index(keys, others):
    found = KeyIndex(np.array(keys, np.int64))(np.array(keys + others, np.int64))
    assert found.tolist() == [keys.index(key) if key in keys else -1 for key in keys + others]
