import pytest

from synvec.disk.store import Store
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
    store = Store(tmp_path)
    assert source.source_key(store, of_paragraphs=True) == "af53786c532e7568"
    assert source.source_key(store) != "af53786c532e7568"


def test_every_corpus_has_a_language():
    assert corpus("toy").language == corpus("wiki_sample").language == "en"
    assert corpus("conllu", "some.conllu", language="pt-BR").language == "pt"
    with pytest.raises(SynvecError, match="german"):
        corpus("text", "some.txt", language="german")


@pytest.mark.parametrize("text", [CHINESE, "วันนี้อากาศดีมากเราจึงไปเดินเล่นที่สวน\n"])
def test_a_script_without_spaces_needs_its_language(tmp_path, text):
    with pytest.raises(SynvecError, match=r"Set corpus\.language"):
        prepare(corpus("text", written(tmp_path, text)), tmp_path)


@pytest.mark.parametrize(
    ("text", "tokenizer"), [("去 公园 散步", "whitespace"), ("The word 公园 is a park.", "prose")]
)
def test_split_or_quoted_chinese_needs_no_language(tmp_path, text, tokenizer):
    source = corpus("text", written(tmp_path, text), tokenizer=tokenizer)
    assert "公园" in next(source.sentences())


def test_prose_carries_its_language_to_the_vectors(tmp_path):
    encoded = prepare(corpus("text", written(tmp_path, CHINESE), language="zh"), tmp_path)
    assert "公园" in decoded(encoded)[0]
    assert encoded.normalization.language == "zh"
