import lzma
import tracemalloc
import unicodedata
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from synvec.corpus.flaws import MAX_SENTENCE_TOKENS, MAX_TOKEN_CHARACTERS
from synvec.corpus.tokenize import passages
from synvec.errors import SynvecError
from tests.corpus.making import corpus, decoded, prepare, tokenized, written

CLEAN = "The café isn’t open. Zoë left.\nShe paid €5 for it.\n"
SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "joined boms": b"".join(line.encode("utf-8-sig") for line in CLEAN.splitlines(True)),
    "utf-16": CLEAN.encode("utf-16"),
    "decomposed": unicodedata.normalize("NFD", CLEAN).encode(),
    "blank lines": ("\n" + CLEAN.replace("\n", " \n\t\n\n")).encode(),
    "no last newline": CLEAN.rstrip().encode(),
    "no-break spaces": CLEAN.replace(" ", "\xa0").encode(),
    "xz": lzma.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("tokenizer", ["whitespace", "prose"])
@pytest.mark.parametrize("way", [*SAVED, "cp1252"])
def test_a_file_as_people_save_it_equals_the_clean_one(tmp_path, tokenizer, way):
    def read(content, **settings):
        source = corpus("text", written(tmp_path, content), tokenizer=tokenizer, **settings)
        return decoded(prepare(source, tmp_path))

    saved = read(SAVED[way]) if way in SAVED else read(CLEAN.encode(way), encoding=way)
    assert saved == read(CLEAN)
    assert "café" in saved[0]


def test_windows_1252_names_the_key(tmp_path):
    with pytest.raises(SynvecError, match=r"line 1.*corpus.encoding=cp1252"):
        prepare(tokenized(written(tmp_path, CLEAN.encode("cp1252"))), tmp_path)


@pytest.mark.parametrize("tokenizer", ["whitespace", "prose"])
def test_a_line_end_ends_a_sentence(tmp_path, tokenizer):
    source = corpus("text", written(tmp_path, "a b\nc d\n"), tokenizer=tokenizer)
    assert list(source.sentences()) == [["a", "b"], ["c", "d"]]


PIECES = st.tuples(st.text("ab中é#", max_size=5), st.sampled_from("   \t\xa0\u3000\x85\n"))


@given(st.lists(PIECES.map("".join), min_size=20).map("".join), st.integers(1, 12))
def test_tokens_are_those_of_split(tmp_path, tiny_chunks, monkeypatch, text, limit):
    monkeypatch.setattr(passages, "MAX_SENTENCE_TOKENS", limit)
    lines = [line.split() for line in text.split("\n")]
    expected = [line[at : at + limit] for line in lines for at in range(0, len(line), limit)]
    assert list(tokenized(written(tmp_path, text)).sentences()) == expected


@pytest.mark.parametrize("tokenizer", ["whitespace", "prose"])
def test_one_huge_line_loses_no_token_and_says_so_every_time(tmp_path, caplog, tokenizer):
    words = [f"w{number % 997}x" for number in range(2 * MAX_SENTENCE_TOKENS + 5)]
    source = corpus("text", written(tmp_path, " " + " ".join(words)), tokenizer=tokenizer)
    for _ in range(2):
        caplog.clear()
        sentences = decoded(prepare(source, tmp_path))
        assert "(no token is lost): 2" in caplog.text
    assert list(map(len, sentences)) == [MAX_SENTENCE_TOKENS, MAX_SENTENCE_TOKENS, 5]
    assert list(chain(*sentences)) == words


def test_memory_does_not_grow_with_a_line(tmp_path):
    def peak(n_tokens):
        source = tokenized(written(tmp_path, "abcdefg " * n_tokens))
        tracemalloc.start()
        try:
            assert prepare(source, tmp_path).n_tokens == n_tokens
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)  # loads the kernel
    assert peak(4_000_000) < 1.2 * peak(2_200_000)


@pytest.mark.parametrize("tokenizer", ["whitespace", "prose", "wrapped"])
@pytest.mark.parametrize("length", [MAX_TOKEN_CHARACTERS + 1, 2_000_000])
def test_an_overlong_token_is_refused_or_skipped(tmp_path, caplog, tokenizer, length):
    path = written(tmp_path, f"a\n\nb {'x' * length} c\n\nd")
    with pytest.raises(SynvecError, match=r"line 3: .*limit of 10,000.*skip_malformed=true"):
        list(corpus("text", path, tokenizer=tokenizer).sentences())
    lenient = corpus("text", path, tokenizer=tokenizer, skip_malformed=True)
    assert list(lenient.sentences()) == [["a"], ["b", "c"], ["d"]]
    assert "Malformed tokens skipped: 1 " in caplog.text


def test_a_token_at_the_limit_is_kept_wherever_it_falls(tmp_path):
    words = ["é" * MAX_TOKEN_CHARACTERS] * 80
    assert list(tokenized(written(tmp_path, " ".join(words))).sentences()) == [words]


@pytest.mark.parametrize(
    ("name", "text", "remedy"),
    [
        ("a.txt", "# sent_id = 1\n1\ta\ta\tX\t_\t_\t0\troot\t_\t_", "corpus=conllu"),
        ("wiki_00", '{"text": "a"}', "corpus=jsonl"),
        ("wiki_00", '<doc id="7" title="Owl">\nOwls hunt.\n</doc>', "wikiextractor"),
        ("a.xml", '<?xml version="1.0"?>\n<mediawiki>', "corpus=wikipedia"),
        ("a.pdf", "%PDF-1.4", "Extract its text"),
        ("a.CSV", 'id,review\n1,"Good, and cheap."', "corpus=table"),
        ("a.tsv.gz", "\tText\n0\tEs regnet.", "corpus=table"),
    ],
)
def test_a_file_for_another_reader_is_refused(tmp_path, name, text, remedy):
    with pytest.raises(SynvecError, match=f"{name} is .*{remedy}"):
        prepare(corpus("text", written(tmp_path, text + "\n", name)), tmp_path)


@pytest.mark.parametrize("line", ["Yes, sir", "# A title", "{ sic }", "a cat sat ."])
def test_plain_text_is_read_without_a_warning(tmp_path, caplog, line):
    source = corpus("text", written(tmp_path, f"{line}\n" * 30, "a.csv.txt"))
    assert len(list(source.sentences())) == 30 and not caplog.text


def test_trees_of_raw_text_need_a_parser(tmp_path):
    with pytest.raises(SynvecError, match=r"not parsed.*parser=stanza.*corpus=conllu"):
        prepare(tokenized(written(tmp_path, "a b")), tmp_path, needs="trees")


def test_the_parser_sees_the_text_as_written_and_rules_apply_afterwards(tmp_path):
    class LeftToRight:
        tokenize = False

        def treebank(self, source, store, threads):
            (words,) = source.sentences()
            assert words == ["Café", "No1"]
            rows = [
                f"{n + 1}\t{word}\t_\t_\t_\t_\t{n}\tdep\t_\t_\n" for n, word in enumerate(words)
            ]
            return written(tmp_path, "".join(rows), "parse/0.conllu").parent

    source = tokenized(written(tmp_path, "Café No1".encode("cp1252")), encoding="cp1252", digits=7)
    encoded = prepare(source, tmp_path, needs="trees", parser=LeftToRight())
    assert (decoded(encoded), encoded.columns["heads"].tolist()) == ([["café", "no7"]], [-1, 0])


def test_paragraphs_are_raw_text_on_one_line(tmp_path):
    path = written(tmp_path, "It's  one.\r\nStill one.\n\n\nTwo.")
    paragraphs = corpus("text", path, tokenizer="wrapped").paragraphs()
    assert list(paragraphs) == ["It's one. Still one.", "Two."]
