import gzip
import os
import shutil
import struct
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import load_facebook_model, load_facebook_vectors, save_facebook_model
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st

from synvec.errors import SynvecError
from synvec.vectors.export import export
from synvec.vectors.formats.fasttext import read_output_matrix
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import Vocabulary

WORDS = ["the", "straße", "größe", "日本語", "मराठी", "a", "aaaaaaa", "😀", "bahn"]
UNSEEN = ["straßenbahn", "日本", "übergröße", "aaaa", "q", "zzzzzz"]
TINY = "-dim 6 -bucket 300 -minCount 1 -epoch 3 -t 1 -thread 1 -verbose 0"


@pytest.fixture(scope="module")
def fasttext():
    if shutil.which("fasttext") is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("the program fasttext is not on PATH")

    def call(*arguments, text=b""):
        command = ["fasttext", *map(str, arguments)]
        return subprocess.run(command, input=text, capture_output=True, check=True).stdout

    return call


@pytest.fixture
def train(fasttext, tmp_path):
    def model(kind, text, options=""):
        (tmp_path / "text").write_bytes(text * 30)
        files = "-input", tmp_path / "text", "-output", tmp_path / "model"
        fasttext(kind, *files, *TINY.split(), *options.split())
        return tmp_path / "model.bin"

    return model


def assert_program_agrees(fasttext, model, words, expected):
    text = b"\n".join(word if isinstance(word, bytes) else word.encode() for word in words)
    lines = fasttext("print-word-vectors", model, text=text).splitlines()
    printed = np.float64([line.split()[1:] for line in lines])
    np.testing.assert_allclose(printed, expected, rtol=5e-5, atol=1e-6)  # it prints five digits


@pytest.mark.parametrize("center", [False, True])
def test_the_program_and_gensim_give_our_vectors(fasttext, tmp_path, with_subwords, center):
    vectors = with_subwords(WORDS).postprocessed(center, remove_components=int(center))
    assert export(vectors, "fasttext", tmp_path / "v.bin") == []
    expected = [vectors[word] for word in WORDS + UNSEEN]
    assert_program_agrees(fasttext, tmp_path / "v.bin", WORDS + UNSEEN, expected)
    for loaded in load_facebook_model(tmp_path / "v.bin").wv, WordVectors.load(tmp_path / "v.bin"):
        np.testing.assert_allclose([loaded[w] for w in WORDS + UNSEEN], expected, atol=1e-5)
    np.testing.assert_array_equal(loaded.subwords.buckets, vectors.subwords.buckets)
    np.testing.assert_array_equal(loaded.vocabulary.counts, vectors.vocabulary.counts)


def test_the_program_and_gensim_give_our_fitted_vectors(fasttext, tmp_path, vectors_of):
    vectors, asked = vectors_of(WORDS).postprocessed(subwords=True), WORDS + UNSEEN
    export(vectors, "fasttext", tmp_path / "v.bin")
    expected = [vectors[word] for word in asked]
    assert vectors["straßenbahn"].any()
    assert_program_agrees(fasttext, tmp_path / "v.bin", asked, expected)
    loaded = load_facebook_vectors(tmp_path / "v.bin")
    np.testing.assert_allclose(loaded[asked], expected, atol=1e-5)


@pytest.mark.parametrize("counts", [None, range(len(WORDS))])
def test_vectors_without_subwords_or_sorted_counts(fasttext, tmp_path, vectors_of, counts):
    vectors = replace(vectors_of(WORDS), vocabulary=Vocabulary(WORDS, counts))
    export(vectors, "fasttext", tmp_path / "v.bin")
    assert_program_agrees(fasttext, tmp_path / "v.bin", WORDS, vectors.matrix)
    nearest = fasttext("nn", tmp_path / "v.bin", 1, text=b"the").decode()
    assert vectors.neighbors("the", 1)[0][0] in nearest.split()
    np.testing.assert_array_equal(load_facebook_vectors(tmp_path / "v.bin")[WORDS], vectors.matrix)
    loaded = WordVectors.load(tmp_path / "v.bin")
    assert (loaded.words, loaded.subwords) == (WORDS, None)
    assert read_output_matrix(tmp_path / "v.bin") is None


@pytest.mark.parametrize("options", ["", "-minn 1 -maxn 2 -loss hs", "-maxn 0"])
def test_we_give_the_programs_vectors(fasttext, train, options):
    known = [*WORDS, "cafe\u0301"]
    model = train("skipgram", " ".join([*known, "__label__stray\n"]).encode(), options)
    vectors = WordVectors.load(model)
    assert set(vectors.words) == {*WORDS, "café", "</s>"}
    asked = [*known, "</s>"] + [*UNSEEN, "Übergröße", "the\u0301"] * (options != "-maxn 0")
    assert_program_agrees(fasttext, model, asked, [vectors[word] for word in asked])
    assert (read_output_matrix(model) is None) == ("hs" in options)


def test_a_word_in_another_encoding_is_hashed_as_its_bytes(fasttext, train):
    model = train("cbow", "größe der straße\n".encode("cp1252"))
    with pytest.raises(SynvecError, match="encoding=cp1252"):
        WordVectors.load(model)
    vector = WordVectors.load(model, encoding="cp1252")["größe"]
    assert_program_agrees(fasttext, model, ["größe".encode("cp1252")], [vector])


def test_a_word_cut_in_mid_character_is_read_with_a_note(fasttext, train):
    cut = "日本語".encode()[:-1]
    model = train("skipgram", b"the %b bahn\n" % cut)
    vectors = WordVectors.load(model)
    assert "U+FFFD: 1 (" in vectors.notes[0]
    assert_program_agrees(fasttext, model, [cut], [vectors["日本\ufffd"]])


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("name", ["lee_fasttext.bin", "non_ascii_fasttext.bin"])
def test_the_oldest_layout_is_read_as_gensim_reads_it(load, tmp_path, name, pack):
    content, model = Path(datapath(name)).read_bytes(), load_facebook_model(datapath(name))
    vectors, asked = load(pack(content)), model.wv.index_to_key + UNSEEN
    assert vectors.words == model.wv.index_to_key
    asked = [word for word in asked if word != "</s>"]  # which we give no n-grams
    np.testing.assert_allclose([vectors[word] for word in asked], model.wv[asked], atol=1e-5)
    np.testing.assert_array_equal(read_output_matrix(tmp_path / "file"), model.syn1neg)
    with pytest.raises(SynvecError, match="cut short"):
        load(pack(content[:-1]))


@pytest.mark.parametrize("mode", [1, 2])
def test_a_model_of_floret_is_refused(load, real_model, mode):
    mode_and_hash_count = struct.pack("<2i", mode, 2)
    with pytest.raises(SynvecError, match="known format"):
        load(real_model[:52] + mode_and_hash_count + real_model[52:])


def test_supervised_and_quantised_models_are_refused(fasttext, train, tmp_path):
    model = train("supervised", b"__label__a good film\n__label__b bad film\n", "-wordNgrams 2")
    with pytest.raises(SynvecError, match="a skipgram or cbow"):
        WordVectors.load(model)
    for cutoff in (0, 280):
        files = "-input", tmp_path / "text", "-output", tmp_path / "model"
        fasttext("quantize", *files, "-cutoff", cutoff)
        with pytest.raises(SynvecError, match="a skipgram or cbow"):
            WordVectors.load(model.with_suffix(".ftz"))


def test_both_tables_of_a_model_that_gensim_saved(tmp_path):
    model = FastText([WORDS] * 20, vector_size=5, min_count=1, bucket=200, sample=0, workers=1)
    save_facebook_model(model, str(tmp_path / "m.bin.gz"))
    vectors, asked = WordVectors.load(tmp_path / "m.bin.gz"), WORDS + UNSEEN
    np.testing.assert_allclose([vectors[word] for word in asked], model.wv[asked], atol=1e-6)
    assert vectors.words == model.wv.index_to_key
    np.testing.assert_array_equal(read_output_matrix(tmp_path / "m.bin.gz"), model.syn1neg)
    assert read_output_matrix(tmp_path) is read_output_matrix(datapath("lee_fasttext.vec")) is None


@pytest.fixture(scope="module")
def real_model():
    return Path(datapath("lee_fasttext_new.bin")).read_bytes()


@pytest.mark.parametrize("size", [2**31 - 1, 7, -1])
@pytest.mark.parametrize("places", [[8], [40], [64], [64, 68]], ids=str)  # dim, buckets, words
def test_a_header_that_lies_about_its_size_is_refused(load, real_model, places, size):
    content = bytearray(real_model)
    for place in places:
        struct.pack_into("<i", content, place, size)
    with pytest.raises(SynvecError, match=r"cut short or damaged|known format"):
        load(content)


@given(st.data())
def test_a_model_that_is_cut_anywhere_is_refused(load, real_model, data):
    length = data.draw(st.integers(92, len(real_model) - 1) | st.just(len(real_model) - 1))
    with pytest.raises(SynvecError, match="cut short"):
        load(real_model[:length])


def test_unused_buckets_take_no_memory_on_the_way_out_or_in(tmp_path, with_subwords):
    vectors = with_subwords(WORDS, dim=100, buckets=250_000)
    expected = vectors["straßenbahn"]
    tracemalloc.start()
    export(vectors, "fasttext", tmp_path / "v.bin")
    loaded = WordVectors.load(tmp_path / "v.bin")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (tmp_path / "v.bin").stat().st_size / 4
    np.testing.assert_array_equal(loaded["straßenbahn"], expected)


@pytest.mark.parametrize("buckets", [7, 5000, 100_000])
def test_a_file_with_holes_has_the_bytes_of_one_without(tmp_path, with_subwords, buckets):
    vectors = with_subwords([f"word{n}" for n in range(500)], dim=20, buckets=buckets)
    export(vectors, "fasttext", tmp_path / "v.bin")
    export(vectors, "fasttext", tmp_path / "v.bin.gz")
    unpacked = gzip.decompress((tmp_path / "v.bin.gz").read_bytes())
    assert (tmp_path / "v.bin").read_bytes() == unpacked
    loaded = WordVectors.load(tmp_path / "v.bin").subwords
    np.testing.assert_array_equal(loaded.buckets, vectors.subwords.buckets)
    np.testing.assert_array_equal(loaded.matrix, vectors.subwords.matrix)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems may fill holes in")
def test_unused_buckets_take_no_disk(tmp_path, with_subwords):
    export(with_subwords(WORDS, dim=100, buckets=250_000), "fasttext", tmp_path / "v.bin")
    status = (tmp_path / "v.bin").stat()
    assert 512 * status.st_blocks < status.st_size / 20


@pytest.mark.parametrize("name", ["v.bin", "v.bin.gz"])
@pytest.mark.parametrize(
    ("buckets", "message"),
    [(2**31 - 1, "fastText can hold"), (10**9, "16,000.0 MB .* 5.0 MB free")],
)
def test_a_model_that_cannot_fit_is_refused(
    tmp_path, with_subwords, monkeypatch, buckets, message, name
):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=5_000_000))
    with pytest.raises(SynvecError, match=message):
        export(with_subwords(WORDS, buckets=buckets), "fasttext", tmp_path / name)
    assert list(tmp_path.iterdir()) == []
