import bz2
import gzip
import io
import logging
import lzma
import pickle
import tarfile
import tracemalloc
import unicodedata
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st

from synvec.errors import SynvecError
from synvec.vectors.word_vectors import WordVectors

WORDS = ["the", "café", "#tag"]
MATRIX = np.array([[0.5, -1.25], [3e-5, 2.0], [7.0, 0.1]], np.float32)
GLOVE = "the 0.5 -1.25\ncafé 3e-05 2\n#tag 7.0 0.1\n"
TEXT = f"3 2\n{GLOVE}"


def binary(words=WORDS, claimed=3, end=b"\n", encoding="utf-8"):
    rows = zip(words, MATRIX, strict=True)
    body = b"".join(word.encode(encoding) + b" " + row.tobytes() + end for word, row in rows)
    return b"%d 2\n" % claimed + body


def assert_is_sample(vectors):
    assert vectors.words == WORDS
    np.testing.assert_array_equal(vectors.matrix, MATRIX)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize(
    "content",
    [GLOVE.encode(), TEXT.encode(), binary(), binary(end=b"")],
    ids=["glove", "word2vec", "binary", "binary of gensim"],
)
def test_every_format_gives_the_same_vectors(load, content, pack):
    assert_is_sample(load(pack(content)))


@pytest.mark.parametrize("content", [f"4 2\n{GLOVE}".encode(), binary(claimed=4)])
def test_a_header_that_claims_four_rows_is_a_row_count_error(load, content):
    with pytest.raises(SynvecError, match="claims 4 rows, but the file has 3"):
        load(content)


@pytest.mark.parametrize("values", ["é0?".encode(), b"1\n\xff?"])
def test_a_narrow_binary_row_that_resembles_text_is_read(load, values):
    assert load(b"1 1\nowl %b\n" % values).matrix.tobytes() == values


def test_a_bad_text_row_as_long_as_a_binary_one_is_refused(load):
    with pytest.raises(SynvecError, match="'0,50' is not a number"):
        load("2 1\ncafé 0,50\nowl 0.25\n".encode())


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "aligned": lambda text: text.replace(" ", "   ").encode(),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize("text", [GLOVE, TEXT], ids=["glove", "word2vec"])
def test_a_file_as_people_save_it_equals_the_clean_one(load, text, save):
    assert_is_sample(load(save(text)))


@pytest.mark.parametrize("content", [TEXT.encode("cp1252"), binary(encoding="cp1252")])
def test_windows_1252_is_named_and_then_read(load, content):
    with pytest.raises(SynvecError, match="encoding=cp1252 for Windows-1252"):
        load(content.replace(b"caf\xe9", b"caf\xe9s"))  # a last é looks like a cut character
    assert_is_sample(load(content, encoding="cp1252"))


@pytest.mark.parametrize(("cut", "word"), [(slice(-1), "中\ufffd"), (slice(2, None), "\ufffd文")])
def test_a_binary_file_with_half_a_character_is_read_with_a_note(load, cut, word):
    vectors = load(binary().replace("café".encode(), "中文".encode()[cut]))
    assert vectors.words == ["the", word, "#tag"]
    assert "U+FFFD: 1 (" in vectors.notes[0]


@pytest.mark.parametrize(("content", "place"), [(TEXT.encode(), "line 3"), (binary(), "row 2")])
def test_an_invalid_byte_names_the_row_and_offers_lenient_mode(load, content, place):
    content = content.replace("café".encode(), "中".encode() + b"\xff")
    with pytest.raises(SynvecError, match=f"{place}: .*lenient=true"):
        load(content)
    vectors = load(content, lenient=True)
    assert vectors.words == ["the", "中\ufffd", "#tag"]
    assert "U+FFFD: 1 (" in vectors.notes[0]
    np.testing.assert_array_equal(vectors.matrix, MATRIX)


def test_words_with_spaces_and_words_that_are_numbers_are_read(load):
    words = ["route 66", ". . .", "at name@example.com", "1999", "nan", "a\xa0b", "\x85", " "]
    vectors = load("".join(f"{word} 0.5 {n}.0\n" for n, word in enumerate(words)).encode())
    assert vectors.words == words
    assert vectors.matrix.tolist() == [[0.5, n] for n in range(len(words))]


def test_of_a_repeated_word_the_first_row_is_kept_and_that_is_said(load, caplog):
    with caplog.at_level(logging.INFO):
        vectors = load(b"a 1.0\nb 2.0\na 3.0\nc 4.0\n")
    assert (vectors.words, vectors.matrix.tolist()) == (["a", "b", "c"], [[1], [2], [4]])
    assert "first row was kept: 1 ('a')" in vectors.notes[0]
    assert all(note in caplog.text for note in vectors.notes)


def test_both_spellings_of_an_accent_keep_their_rows(load):
    assert load("cafe\u0301 1.0\ncafé 2.0\n".encode()).words == ["cafe\u0301", "café"]


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("b 0.5", "line 2: expected a word and 2 numbers, found only 2"),
        ("b 0.5 0.5 0.5", "line 2: expected a word and 2 numbers, found more"),
        ("b 1 2 3", "line 2: expected a word and 2 numbers, found more"),
        ("b 0,5 0.5", "line 2: '0,5' is not a number"),
        ("b 1_0 0.5", "line 2: '1_0' is not a number"),
        ("b nan 0.5", "row 2: the vector of 'b' is not finite"),
        ("b 0.5 -1e39", "row 2: the vector of 'b' is not finite"),
        ("b 0.5 1e999", "row 2: the vector of 'b' is not finite"),
    ],
)
def test_a_bad_row_is_named(load, row, fault):
    with pytest.raises(SynvecError, match=fault):
        load(f"a 0.5 0.5\n{row}\nc 0.5 0.5\n".encode())


@pytest.mark.parametrize("layout", ["%.9g", "%f", "%+.18e", "%.25f", "%.3E", "%r"])
def test_numbers_equal_those_of_python(load, layout):
    random = np.random.default_rng(0)
    values = random.normal(size=3000) * 10.0 ** random.integers(-30, 30, 3000)
    fields = [layout % value for value in values.tolist()]
    vectors = load("".join(f"w{n} {field} 0.5\n" for n, field in enumerate(fields)).encode())
    np.testing.assert_array_equal(vectors.matrix[:, 0], np.float32(list(map(float, fields))))


@given(st.text('0123456789+-.eE_#"\x1c\xa0٣', min_size=1, max_size=5))
def test_a_field_is_read_as_python_reads_it_or_its_place_is_named(load, field):
    try:
        vectors = load(f"a 0.5 0.5\nb 0.5 {field}\nc 0.5 0.5\n".encode())
    except SynvecError as error:
        assert " 2: " in str(error)
    else:
        assert vectors["b"][1] == np.float32(float(field.strip()))


def zipped():
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("vectors.txt", TEXT)
    return stream.getvalue()


def tarred():
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("vectors.txt"))
    return stream.getvalue()


UNKNOWN_FORMATS = {
    "prose": b"Some prose.\nAnd more of it.\n",
    "impossible dimension": b"1 99999999999\nword \x00\x00",
    "zip": zipped(),
    "tar": tarred(),
    "raw bytes": bytes(range(256)),
    "bare matrix": np.random.default_rng(0).normal(size=(50, 4)).tobytes(),
    "safetensors": b'@\0\0\0\0\0\0\0{"table":{"dtype":"F32","shape":[3,2]}}' + MATRIX.tobytes(),
    "floret table": b"2 2 4 5 2 2166136261 < >\n0 0.5 0.25\n1 0.5 0.75\n",
    "git lfs": b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n",
    "numbers without words": b"0.5\t-1.25\t3e-05\n2\t7.5\t0.1\n",
    "two columns before the numbers": b"\tword\t0\t1\t2\n0\tthe\t0.5\t1.5\t2.5\n",
    "commas": GLOVE.replace(" ", ",").encode(),
    "utf-16 without a mark": TEXT.encode("utf-16-le"),
}


@pytest.mark.parametrize("content", UNKNOWN_FORMATS.values(), ids=UNKNOWN_FORMATS)
def test_a_file_of_no_known_format_gets_one_error(load, content):
    with pytest.raises(SynvecError, match="not a file of word vectors in a known format"):
        load(content, lenient=True)


def test_utf_16_without_a_mark_is_read_once_it_is_named(load):
    assert_is_sample(load(TEXT.encode("utf-16-le"), encoding="utf-16-le"))


DAMAGED = {
    "is empty": b"",
    "ends in the middle of row 3": binary()[:-4],
    "cut off or damaged": gzip.compress(TEXT.encode())[:-12],
    "claims 99,999,999,999 rows": binary(claimed=99_999_999_999),
}


@pytest.mark.parametrize("message", DAMAGED)
def test_a_damaged_file_is_refused_with_the_cause(load, message):
    with pytest.raises(SynvecError, match=message):
        load(DAMAGED[message])


@pytest.mark.parametrize("lenient", [False, True])
@pytest.mark.parametrize("end", [b"\n", b""])
@pytest.mark.parametrize("kind", ["float64", "float16"])
def test_a_binary_of_another_precision_is_refused(load, kind, end, lenient):
    matrix = np.random.default_rng(0).normal(size=(40, 25)).astype(kind)
    rows = b"".join(b"w%d %b%b" % (n, row.tobytes(), end) for n, row in enumerate(matrix))
    with pytest.raises(SynvecError, match=r"not float32|claims 40 rows|is not valid"):
        load(b"40 25\n" + rows, lenient=lenient)


def test_gloves_header_does_not_count_its_unknown_word(load):
    assert load(f"{TEXT}<unk> 0.5 0.5\n".encode()).words == [*WORDS, "<unk>"]
    with pytest.raises(SynvecError, match="claims 3 rows, but the file has 4"):
        load(f"{TEXT}other 0.5 0.5\n".encode())


def test_a_heading_that_a_spreadsheet_formatted_as_decimals(load):
    assert_is_sample(load(f"\t0.0\t1.0\n{GLOVE}".encode()))
    assert load(b"word\t0.0\t1.0\t2.0\nthe\t0.5\t1.5\t2.5\n").words == ["the"]


@pytest.mark.parametrize("dim", [1, 2, 5])
@pytest.mark.parametrize("label", [None, "word"])
@pytest.mark.parametrize("separator", ["\t", " "])
def test_a_table_that_pandas_saved(load, vectors_of, separator, label, dim):
    saved = vectors_of(["the", '"', "new york", "1999"], dim)
    table = pd.DataFrame(saved.matrix, saved.words).to_csv(sep=separator, index_label=label)
    loaded = load(table.encode())
    assert loaded.words == saved.words
    np.testing.assert_array_equal(loaded.matrix, saved.matrix)


@pytest.mark.parametrize("text", ["a 0 1\nb 0.5 1\n", "a 0 1 2\nb 3 4 5\n", "7 0.5 1\n8 1 1\n"])
def test_rows_that_only_resemble_a_heading_or_a_bare_matrix_are_rows(load, text):
    assert len(load(text.encode())) == 2


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_pickle_is_never_run(load, tmp_path, protocol):
    class LeavesTrace:
        def __reduce__(self):
            return Path.touch, (tmp_path / "trace",)

    with pytest.raises(SynvecError, match="known format"):
        load(pickle.dumps(LeavesTrace(), protocol))
    assert not (tmp_path / "trace").exists()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("test_glove.txt", {"no_header": True}),
        ("lee_fasttext.vec", {}),
        ("high_precision.kv.txt", {}),
        ("euclidean_vectors.bin", {"binary": True}),
        ("poincare_vectors.bin", {"binary": True}),
    ],
)
def test_files_of_other_tools_load_as_in_gensim(name, options):
    ours = WordVectors.load(datapath(name))
    theirs = KeyedVectors.load_word2vec_format(datapath(name), **options)
    assert ours.words == theirs.index_to_key
    np.testing.assert_array_equal(ours.matrix, theirs.vectors)


@given(st.sampled_from([TEXT.encode(), GLOVE.encode(), binary()]), st.data())
def test_a_damaged_file_loads_or_is_refused_but_never_crashes(load, content, data):
    start = data.draw(st.integers(0, len(content)))
    end = data.draw(st.integers(start, len(content)))
    try:
        vectors = load(content[:start] + data.draw(st.binary(max_size=6)) + content[end:])
    except SynvecError as error:
        assert "file" in str(error)
    else:
        assert np.isfinite(vectors.matrix).all()
        assert len(set(vectors.words)) == len(vectors) > 0


def test_reading_text_takes_little_more_memory_than_the_matrix(tmp_path):
    (tmp_path / "big").write_text("".join(f"w{n}{' 0.25' * 1000}\n" for n in range(3000)))
    tracemalloc.start()
    vectors = WordVectors.load(tmp_path / "big")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert vectors.matrix.shape == (3000, 1000)
    assert peak < 1.75 * vectors.matrix.nbytes
