import bz2
import codecs
import gzip
import lzma
import random
import re
from functools import partial

import pytest
from backports import zstd
from hypothesis import given
from hypothesis import strategies as st

from synvec.disk import text
from synvec.disk.text import open_binary, read_lines
from synvec.errors import SynvecError

CHECKED = {zstd.CompressionParameter.checksum_flag: 1}  # as the zstd program writes
PACKERS = [
    gzip.compress,
    bz2.compress,
    partial(lzma.compress, preset=0),
    partial(zstd.compress, options=CHECKED),
]
MARKS = {
    "utf-8": codecs.BOM_UTF8,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
    "utf-32-le": codecs.BOM_UTF32_LE,
    "utf-32-be": codecs.BOM_UTF32_BE,
}
LINES = st.lists(st.text("a é中😀\t\x85\u2028\ufeff"), min_size=1)


@pytest.fixture
def lines_of(tmp_path):
    def read(content, *settings):
        (tmp_path / "file.txt").write_bytes(content)
        return list(read_lines(tmp_path / "file.txt", *settings))

    return read


@given(
    lines=LINES,
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(list(MARKS)),
    pack=st.sampled_from([bytes, *PACKERS]),
    chunk=st.integers(4, 40),
)
def test_every_way_of_saving_gives_the_same_lines(
    lines_of, monkeypatch, lines, line_end, encoding, pack, chunk
):
    monkeypatch.setattr(text, "CHUNK_BYTES", chunk)
    content = MARKS[encoding] + "".join(line + line_end for line in lines).encode(encoding)
    assert lines_of(pack(content)) == lines


def test_a_last_line_needs_no_end_and_unicode_breaks_end_none(lines_of):
    assert lines_of("a\x85b\u2028c\n\nd".encode()) == ["a\x85b\u2028c", "", "d"]


@pytest.mark.parametrize("pack", [bytes, *PACKERS])
def test_the_content_tells_the_compression_and_not_the_name(tmp_path, pack):
    (tmp_path / "unpacked by a browser.gz").write_bytes(pack(b"a\n"))
    assert list(read_lines(tmp_path / "unpacked by a browser.gz")) == ["a"]


@pytest.mark.parametrize("pack", PACKERS)
def test_joined_archives_are_read_to_the_end(lines_of, pack):
    assert lines_of(pack(b"a\n") + pack(b"b\n")) == ["a", "b"]


@pytest.mark.parametrize("chunk", [4, 1 << 18])
def test_windows_1252_is_named_with_its_line_and_key(lines_of, monkeypatch, chunk):
    monkeypatch.setattr(text, "CHUNK_BYTES", chunk)
    content = "one\r\ntwo\r\ncafé au lait\r\n".encode("cp1252")
    with pytest.raises(SynvecError, match=r"file.txt, line 3: .*UTF-8.*my.key=cp1252"):
        lines_of(content, None, "my.key")
    assert lines_of(content, "cp1252")[2] == "café au lait"


def test_half_a_character_at_the_end_is_an_error(lines_of):
    with pytest.raises(SynvecError, match="line 2"):
        lines_of("a\n中".encode()[:-1])


def test_a_byte_order_mark_overrules_the_setting(lines_of):
    assert lines_of("café".encode("utf-8-sig"), "cp1252") == ["café"]


@pytest.mark.parametrize("words", ["plain", "café"])
def test_utf_16_without_a_mark_is_named(lines_of, words):
    with pytest.raises(SynvecError, match="encoding=utf-16-le"):
        lines_of(words.encode("utf-16-le"))
    assert lines_of(words.encode("utf-16-le"), "utf-16-le") == [words]


@pytest.mark.parametrize("content", [random.Random(0).randbytes(5000), b"PK\3\4\24\0abc"])
@pytest.mark.parametrize("encoding", [None, "latin-1"])
def test_a_binary_file_is_refused(lines_of, content, encoding):
    with pytest.raises(SynvecError, match="binary file"):
        lines_of(content, encoding)


@pytest.mark.parametrize("pack", PACKERS)
@pytest.mark.parametrize("spoil", [lambda b: b[:-9], lambda b: b[:200] + b"\xff" * 9 + b[209:]])
def test_a_spoilt_archive_is_refused(lines_of, pack, spoil):
    with pytest.raises(SynvecError, match="cut off or damaged"):
        lines_of(spoil(pack(" ".join(map(str, range(5000))).encode())))


def test_an_endless_line_is_refused(lines_of, monkeypatch):
    monkeypatch.setattr(text, "MAX_LINE_CHARACTERS", 1000)
    with pytest.raises(SynvecError, match=r"line 2: .*limit of 1,000"):
        lines_of(b"a\n" + b"b" * 600_000)


@pytest.mark.parametrize("encoding", ["klingon", "hex", 1252])
def test_an_unknown_encoding_is_refused(lines_of, encoding):
    with pytest.raises(SynvecError, match=r"my\.key must be"):
        lines_of(b"a", encoding, "my.key")


@pytest.mark.parametrize("name", ["missing.txt", ""])
def test_what_cannot_be_opened_is_named(tmp_path, name):
    message = re.escape(f"Cannot read {tmp_path / name}")
    with pytest.raises(SynvecError, match=message), open_binary(tmp_path / name):
        pass


def test_a_stray_zero_byte_is_named_by_its_line(lines_of):
    with pytest.raises(SynvecError, match=r"zero bytes \(from line 3\)"):
        lines_of(b"a\nb\nc\0\nd\n")
