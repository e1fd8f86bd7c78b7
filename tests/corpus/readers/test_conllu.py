import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from synvec.corpus.encoded import NO_HEAD
from synvec.corpus.parsers.shards import PLAN, Plan, ShardFolder, write_record
from synvec.corpus.readers import conllu, conllu_rows
from synvec.errors import SynvecError
from synvec.vocabulary import EOS
from tests.corpus.making import by_sentence, corpus, decoded, prepare, written


def row(number, form, head, relation="dep"):
    return f"{number}\t{form}\t_\tX\t_\t_\t{head}\t{relation}\t_\t_\n"


GOOD = row(1, "Dogs", 2, "nsubj") + row(2, "café", 0, "root") + "\n"


def trees(encoded):
    relations = [encoded.relation_names[index] for index in encoded.columns["relations"]]
    columns = (
        by_sentence(encoded, encoded.columns["heads"] + 1),
        by_sentence(encoded, relations),
    )
    return [list(zip(*tree, strict=True)) for tree in zip(decoded(encoded), *columns, strict=True)]


def read(folder, content, **settings):
    source = corpus("conllu", written(folder, content), **{"lowercase": False, **settings})
    return trees(prepare(source, folder, needs="trees"))


def is_forest(heads):
    def reaches_root(word, steps):
        return word == 0 or (
            steps > 0 and word <= len(heads) and reaches_root(heads[word - 1], steps - 1)
        )

    return all(reaches_root(word, len(heads)) for word in range(1, len(heads) + 1))


FORMS = st.sampled_from(["a", "_", "#", "# b", "New York", "中", "1-2", "a\x85b"])
RELATIONS = st.sampled_from(["nsubj", "obl:tmod", "ROOT"])
SENTENCES = st.lists(st.tuples(FORMS, st.integers(0, 4), RELATIONS), min_size=1, max_size=7)
EXTRAS = st.sampled_from(["", "# text = a\tb\n", row("1-2", "ab", "_"), row("0.1", "e", "_")])


@given(st.lists(st.tuples(EXTRAS, SENTENCES), max_size=10))
def test_just_the_sound_sentences_come_through(tmp_path, tiny_chunks, sentences):
    content = GOOD + "".join(
        extra + "".join(row(number, *word) for number, word in enumerate(words, 1)) + "\n"
        for extra, words in sentences
    )
    sound = [words for _, words in sentences if is_forest([head for _, head, _ in words])]
    assert read(tmp_path, content, skip_malformed=True)[1:] == sound


@pytest.mark.parametrize(
    ("rows", "line", "problem"),
    [
        (row(1, "a", 0) + row("2-2", "b", 1), 6, "ID is '2-2' where 2 is due"),
        (row(1, "a", 0) + row(1, "b", 0), 6, "blank line missing"),
        (row(1, "a", 0) + row(3, "b", 1), 6, "ID is '3'"),
        (row(1, "a", 0) + row(2, "b", 3), 6, "HEAD '3' is out of range"),
        (row(1, "a", -1), 5, "HEAD '-1' is out of range"),
        (row(1, "a", 0) + row(2, "b", "_"), 6, "HEAD '_'"),
        (row(1, "a", 2) + row(2, "b", 3) + row(3, "c", 2), 6, "word 2 is on a cycle"),
        (row(1, "a", 0) + row(2, "b", 2), 6, "word 2 is on a cycle"),
        (row(1, "a", 2) + "2\tb\t_\n", 6, "this one has 3"),
        (row(1, "a", 0).replace("\t", " "), 5, "tabs between them"),
        (row(1, "a", 0, "dep\textra"), 5, "this one has 11"),
        (row(1, "", 0), 5, "FORM column is empty"),
        (row(1, "a", 0, ""), 5, "DEPREL column is empty"),
        (row(1, "a" * 10_001, 0), 5, "limit of 10,000"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_malformed_sentence_is_named_or_skipped(
    tmp_path, tiny_chunks, caplog, rows, line, problem
):
    content = f"{GOOD}# sent_id = 2\n{rows}\n{GOOD}"
    with pytest.raises(SynvecError, match=rf"corpus.txt, line {line}: .*{problem}.*skip_malformed"):
        read(tmp_path, content)
    assert read(tmp_path, content, skip_malformed=True) == read(tmp_path, GOOD * 2)
    assert "Malformed sentences skipped: 1 " in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        (GOOD * 2).replace("\n", "\r\n").encode("utf-16"),
        ("# comment\n" + GOOD).encode("utf-8-sig") * 2,
        unicodedata.normalize("NFD", GOOD * 2),
        "\n\n" + GOOD + " \t\n\n# only a comment\n\n" + GOOD.rstrip(),
        (GOOD * 2).replace("\n", "\t \n"),
    ],
    ids=["windows", "joined with marks", "decomposed", "blank lines", "trailing space"],
)
def test_a_file_as_people_save_it_equals_the_clean_one(tmp_path, content):
    assert read(tmp_path, content) == [[("Dogs", 2, "nsubj"), ("café", 0, "root")]] * 2


def test_a_long_chain_is_no_cycle_but_has_a_limit(tmp_path, monkeypatch):
    chain = "".join(row(number + 1, "a", number) for number in range(1025))
    assert len(read(tmp_path, chain)[0]) == 1025
    monkeypatch.setattr(conllu_rows, "MAX_SENTENCE_TOKENS", 1000)
    with pytest.raises(SynvecError, match="line 1001: the sentence is longer"):
        read(tmp_path, chain + "\n")
    monkeypatch.setattr(conllu, "_MAX_SENTENCE_LINES", 100)
    with pytest.raises(SynvecError, match=r"line 4: .*corpus=text"):
        read(tmp_path, GOOD + "plain text\n" * 200)


def test_words_and_trees_share_one_encoding(tmp_path):
    source = corpus("conllu", written(tmp_path, GOOD))
    assert prepare(source, tmp_path).key == prepare(source, tmp_path, needs="trees").key


def test_eos_hangs_on_nothing(tmp_path):
    assert [tree[2:] for tree in read(tmp_path, GOOD * 2, eos=True)] == [[(EOS, 0, EOS)]] * 2


def test_a_file_without_heads_gives_words_and_no_trees(tmp_path):
    source = corpus("conllu", written(tmp_path, row(1, "a", "_", "_") + row(2, "b", "_", "_")))
    encoded = prepare(source, tmp_path)
    assert (decoded(encoded), encoded.has_trees) == ([["a", "b"]], False)
    with pytest.raises(SynvecError, match=r"has a HEAD.*context=linear"):
        prepare(source, tmp_path, needs="trees")


def test_unparsed_sentences_among_parsed_ones_are_counted(tmp_path, caplog):
    path = written(tmp_path, GOOD + row(1, "a", "_") + row(2, "b", "_"))
    assert prepare(corpus("conllu", path), tmp_path).columns["heads"].tolist() == [
        1,
        *[NO_HEAD] * 3,
    ]
    assert "Sentences without a tree: 1 " in caplog.text


def test_an_unfinished_parse_is_refused(tmp_path):
    folder = ShardFolder(tmp_path)
    write_record(tmp_path / PLAN, Plan({}, "", shards=2))
    folder.shard(0).write_text(GOOD)
    with pytest.raises(SynvecError, match="unfinished"):
        corpus("conllu", tmp_path).files()
    folder.shard(1).write_text(GOOD)
    assert len(list(corpus("conllu", tmp_path).sentences())) == 2


@pytest.mark.parametrize(
    ("treebank", "sentences", "words"),
    [("UD_English-EWT", 16_622, 254_818), ("UD_Marathi-UFAL", 466, 3_847)],
)
def test_real_treebanks_have_their_published_sizes(tmp_path, real_data, treebank, sentences, words):
    encoded = prepare(corpus("conllu", real_data / "treebank" / treebank), tmp_path, needs="trees")
    assert (encoded.n_sentences, encoded.n_tokens) == (sentences, words)
    assert (encoded.columns["heads"] == NO_HEAD).sum() == sentences
