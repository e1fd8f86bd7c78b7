from collections import Counter
from dataclasses import replace
from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synvec.corpus.encode.numbering import encode
from synvec.corpus.encode.spans import SentenceSpans
from synvec.corpus.encode.transcript import load_types, transcribe
from synvec.corpus.encoded import Block, BlockWriter, EncodedCorpus, read_blocks
from synvec.disk.store import CacheEntry, Store
from synvec.errors import SynvecError
from synvec.vocabulary import EOS, UNK, Vocabulary
from tests.corpus.making import corpus, decoded, prepare, tokenized, written

WORDS = st.sampled_from(["a", "A", "b", "c", "é", "e\u0301", "É", "12", "34", "中", UNK, "#", "@"])


def plainly_encoded(sentences, rules):
    sentences = [list(map(rules.normalization, sentence)) for sentence in sentences]
    counts = Counter(chain(*sentences))
    frequent = [word for word in counts if counts[word] >= rules.min_count]
    kept = sorted(frequent, key=lambda word: (-counts[word], word))[: rules.max_words]
    rare, end = UNK if rules.unk else None, [EOS] * rules.eos
    return [[word if word in kept else rare for word in sentence] + end for sentence in sentences]


@given(
    sentences=st.lists(st.lists(WORDS, min_size=1, max_size=30), max_size=12),
    settings=st.fixed_dictionaries(
        {
            "min_count": st.integers(1, 4),
            "max_words": st.none() | st.integers(1, 5),
            "lowercase": st.booleans(),
            "digits": st.sampled_from([None, 7]),
            "unk": st.booleans(),
            "eos": st.booleans(),
        }
    ),
    threads=st.integers(1, 2),
)
def test_encoding_equals_the_plain_one(tmp_path, tiny_chunks, sentences, settings, threads):
    sentences = [*sentences, ["b"] * 4]
    source = tokenized(written(tmp_path, "\n".join(map(" ".join, sentences))), **settings)
    encoded = prepare(source, tmp_path, threads=threads)
    expected = plainly_encoded(sentences, source.rules)
    assert decoded(encoded) == expected
    counts = Counter(filter(None, chain(*expected)))
    listed = list(zip(encoded.vocabulary.words, encoded.vocabulary.counts, strict=True))
    assert listed == sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    assert encoded.normalization == source.rules.normalization


def test_an_empty_vocabulary_is_named_with_the_remedy(tmp_path):
    with pytest.raises(SynvecError, match=r"commonest occurs 2\. Lower corpus.min_count"):
        prepare(tokenized(written(tmp_path, "a b a"), min_count=5, eos=True), tmp_path)


def test_offsets_are_right_past_two_to_the_31_tokens(tmp_path):
    """The first 2^31 - 1 tokens are a hole in a sparse file."""
    hole = 2**31 - 1

    def build(folder):
        writer = BlockWriter(folder)
        writer.write(Block(np.zeros(0), np.array([0, hole])))
        writer.n_tokens = hole
        with (folder / "tokens.bin").open("wb") as stream:
            stream.truncate(4 * hole)
        for tokens in ([1, 2, 3], [4, 5]):
            writer.write(Block(np.array(tokens), np.array([0, len(tokens)], np.int32)))
        return {"normalization": {}, "relation_names": None}

    encoded = EncodedCorpus(Store(tmp_path).get("corpus", {}, build).path)
    assert encoded.n_tokens == hole + 5
    assert encoded.offsets.tolist() == [0, hole, hole + 3, hole + 5]
    assert encoded.block(2, 3).tokens.tolist() == [4, 5]

    encoded.offsets[1:].copy().tofile(tmp_path / "offsets.bin")
    (encoded.path / "tokens.bin").rename(tmp_path / "tokens.bin")
    (block,) = read_blocks(CacheEntry(tmp_path, "", {}))
    assert (block.tokens.tolist(), block.offsets.tolist()) == ([1, 2, 3, 4, 5], [0, 3, 5])
    (tmp_path / "tokens.bin").unlink()


def test_counts_are_exact_past_two_to_the_31(tmp_path):
    facts = transcribe([SentenceSpans.of([["the", "The", "a", "a"]])], tmp_path)
    types = load_types(tmp_path)
    types.counts[:2] += 2**31, 2**53
    types.counts.tofile(tmp_path / "type_counts.bin")
    rules, out = replace(corpus("toy").rules, min_count=2), tmp_path / "out"
    out.mkdir()
    encode(CacheEntry(tmp_path, "", facts), rules, str.lower, out)
    assert Vocabulary.load(out / "vocabulary.json").counts.tolist() == [2**53 + 2**31 + 2, 2]
