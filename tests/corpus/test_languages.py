import pytest

from synvec.errors import SynvecError
from tests.corpus.making import corpus, decoded, prepare, tokenized, written

ROW = "1\t{}" + "\t_" * 8 + "\n\n"
CHINESE = "今天天气很好，我们一起去公园散步。\n他们正在图书馆学习中国历史。\n"


@pytest.mark.parametrize(
    ("kind", "content", "settings"),
    [
        ("text", "İçi ılık Ilık içi", {}),
        ("text", "İçi ılık Ilık içi", {"tokenizer": "whitespace"}),
        ("conllu", "".join(map(ROW.format, ["İçi", "ılık", "Ilık", "içi"])), {}),
    ],
)
def test_turkish_case_reaches_the_words_and_their_look_ups(tmp_path, kind, content, settings):
    encoded = prepare(corpus(kind, written(tmp_path, content), language="tr", **settings), tmp_path)
    assert encoded.vocabulary.words == ["içi", "ılık"]
    assert encoded.vocabulary.counts.tolist() == [2, 2]
    assert encoded.normalization("ILIK") == "ılık"


def test_only_corpora_whose_words_change_get_new_names(tmp_path):
    def key(**settings):
        return prepare(tokenized(written(tmp_path, "Ilık su"), **settings), tmp_path).key

    assert key() == key(language="de") == key(language="zh") != key(language="tr")
    assert key(lowercase=False) == key(lowercase=False, language="tr")


def test_a_parser_that_splits_the_words_keeps_its_released_key(tmp_path):
    source = corpus("text", written(tmp_path, "Es regnet.\n"), language="de")
    assert source.source_key(of_paragraphs=True) == "af53786c532e7568" != source.source_key()


def test_every_corpus_has_a_language():
    assert corpus("toy").language == corpus("wiki_sample").language == "en"
    assert corpus("conllu", "some.conllu", language="pt-BR").language == "pt"
    with pytest.raises(SynvecError, match="german"):
        corpus("text", "some.txt", language="german")


@pytest.mark.parametrize(
    ("text", "settings", "warns"),
    [
        (CHINESE, {}, True),
        ("วันนี้อากาศดีมากเราจึงไปเดินเล่นที่สวน\n", {}, True),
        (CHINESE, {"tokenizer": "whitespace", "language": "zh"}, True),
        (CHINESE, {"language": "zh"}, False),
        ("今天 天气 很 好\n", {"tokenizer": "whitespace"}, False),
        ("The word 公园 means a park.\n", {}, False),
    ],
)
def test_text_that_stays_unsplit_gets_a_warning(tmp_path, caplog, text, settings, warns):
    prepare(corpus("text", written(tmp_path, text), **settings), tmp_path)
    assert ("set corpus.language" in caplog.text) == warns


def test_the_warning_comes_also_when_no_clause_is_frequent(tmp_path, caplog):
    with pytest.raises(SynvecError, match="min_count"):
        prepare(corpus("text", written(tmp_path, CHINESE), min_count=5), tmp_path)
    assert "set corpus.language" in caplog.text


def test_prose_carries_its_language_to_the_vectors(tmp_path):
    encoded = prepare(corpus("text", written(tmp_path, CHINESE), language="zh"), tmp_path)
    assert "公园" in decoded(encoded)[0]
    assert encoded.normalization.language == "zh"
