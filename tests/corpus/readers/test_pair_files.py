from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from synvec.corpus.readers import pair_files
from synvec.disk import text
from synvec.errors import SynvecError
from tests.corpus.making import corpus, decoded, prepare, written


def bags(folder, content, **settings):
    source = corpus("text", written(folder, content), **settings)
    return decoded(prepare(source, folder, needs="pairs"))


def plain_bags(pairs, cap):
    for word, run in groupby(pairs, key=lambda pair: pair[0]):
        contexts = [context for _, context in run]
        yield from ([word, *contexts[at : at + cap]] for at in range(0, len(contexts), cap))


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("{} {}\n", ["a", "é/+1", "@"]),
        (" {}  {} @ \r\n\n", ["a", "é/+1", "@"]),
        ("{}\t{}\n", ["a", "new york", "@", "a @"]),
    ],
)
@given(data=st.data())
def test_consecutive_pairs_become_bags(tmp_path, tiny_chunks, monkeypatch, line, names, data):
    monkeypatch.setattr(pair_files, "MAX_JOINED_PAIRS", 3)
    name = st.sampled_from(names)
    pairs = data.draw(st.lists(st.tuples(name, name), min_size=1, max_size=40))
    content = "".join(line.format(*pair) for pair in pairs)
    assert bags(tmp_path, content) == list(plain_bags(pairs, 3))


def test_lines_of_m_stay_bags_of_their_own(tmp_path):
    content = "a b @\na b c @\na @ d @\nlonely @\n@ a @"
    assert bags(tmp_path, content) == [["a", "b"], ["a", "b", "c"], ["a", "@", "d"], ["@", "a"]]


def test_case_and_digit_rules_spare_the_contexts(tmp_path):
    expected = [["no7", "nsubjI_No1/+1", "no7"]]
    assert bags(tmp_path, "No1 nsubjI_No1/+1\nNo1 no7\n", digits=7) == expected


@pytest.mark.parametrize("chunk", [20, 1 << 18])
@pytest.mark.parametrize(
    ("end", "bad"),
    [("", "a b c"), ("", "a"), ("", "a\t"), (" @", "a b"), ("", "a " + "x" * 10_001)],
)
def test_a_malformed_line_is_named_or_skipped(tmp_path, monkeypatch, caplog, chunk, end, bad):
    monkeypatch.setattr(text, "CHUNK_BYTES", chunk)
    content = f"a b{end}\n" * 9 + f"\n{bad}\nc d{end}\n"
    with pytest.raises(SynvecError, match=r"corpus.txt, line 11: .*skip_malformed"):
        bags(tmp_path, content)
    assert bags(tmp_path, content, skip_malformed=True) == [["a", *"b" * 9], ["c", "d"]]
    assert "Malformed lines skipped: 1 " in caplog.text


def test_a_folder_of_word2vecpm_is_read_without_its_vocabularies(tmp_path):
    written(tmp_path, "a 12\n", "in/counts.words.vocab")
    source = corpus("text", written(tmp_path, "a b @\n", "in/pairs").parent)
    assert decoded(prepare(source, tmp_path, needs="pairs")) == [["a", "b"]]


def test_what_cannot_give_pairs_is_refused(tmp_path):
    with pytest.raises(SynvecError, match=r"corpus=text corpus\.path"):
        prepare(corpus("toy"), tmp_path, needs="pairs")
    with pytest.raises(SynvecError, match=r"corpus\.eos=false"):
        bags(tmp_path, "a b", eos=True)
    with pytest.raises(SynvecError, match="empty"):
        bags(tmp_path, "\n")


def test_decomposed_accents_do_not_break_a_bag(tmp_path):
    assert bags(tmp_path, "é a\ne\u0301 e\u0301\n") == [["é", "a", "é"]]
