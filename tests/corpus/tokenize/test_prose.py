import re
from itertools import chain

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from icu4py.breakers import WordBreaker
from nltk.tokenize import NLTKWordTokenizer

from synvec import threads
from synvec.corpus.tokenize import passages
from synvec.corpus.tokenize.prose import tokenize_prose, unwrap
from synvec.corpus.tokenize.words import split_pieces
from tests.corpus.making import corpus, decoded, prepare, written

PIECES = "the cat can't won't (it) \"so\" John's boys' $3.50 1,000 yes, a-b a—b cannot 50% x: 'n"


def lines(text, language="en"):
    return [" ".join(line.split()) for line in tokenize_prose(text, language).strip().split("\n")]


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("Dr. Lee can't go. It's 3.5 m!", ["Dr. Lee ca n't go .", "It 's 3.5 m !"]),
        ("“We’re late,” Ann said.", ['" We \'re late , " Ann said .']),
        ('He said, "Go home. It is late."', ['He said , " Go home .', 'It is late . "']),
        ("A well-known co\xadder (b. 1950) waits...", ["A well-known coder ( b. 1950 ) waits ..."]),
        ("राम घर गया। वह सोया।", ["राम घर गया ।", "वह सोया ।"]),
    ],
)
def test_sentences_and_clitics_are_split(prose, expected):
    assert lines(prose) == expected


def test_the_language_brings_its_abbreviations():
    text = "Das gilt bzw. Galt ab dem 3. Oktober hier."
    assert len(lines(text, "de")) == 1 < len(lines(text, "en"))


@given(st.lists(st.sampled_from(PIECES.split()), min_size=1), st.sampled_from(["end.", "end?"]))
def test_tokenising_distinct_pieces_equals_tokenising_the_sentence(pieces, last):
    sentence = " ".join([*pieces, last])
    expected = " ".join(NLTKWordTokenizer().tokenize(sentence))
    assert lines(sentence) == [re.sub("``|''", '"', expected)]


AWKWARD = [
    *"''\"`,:.;?!*(]<-«»—_1aé\u0301t",
    "n't",
    "'S",
    "'ll",
    "cannot",
    "Wanna",
    "gimme",
    "GOTTA",
    "'tis",
    "d'ye",
]


@settings(max_examples=800)
@given(st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=6).map("".join))
def test_english_words_are_those_of_nltk(piece):
    expected = " ".join(NLTKWordTokenizer().tokenize(f"a {piece} z")[1:-1])
    assert split_pieces(piece, "en").strip() == re.sub("``|''", '"', expected)


@pytest.mark.parametrize(
    ("language", "prose", "expected"),
    [
        ("de", "»Er kommt.« Wir sind ‹dort›.", ["» Er kommt . «", "Wir sind ‹ dort › ."]),
        ("de-AT", "Die E-Mail kostet 3,50 €...", ["Die E-Mail kostet 3,50 € ..."]),
        ("fr", "L’ami qu'il voit aujourd’hui", ["L' ami qu' il voit aujourd'hui"]),
        ("it", "dell’acqua, un'idea", ["dell' acqua , un' idea"]),
        ("tr", "Ankara'ya gitti.", ["Ankara'ya gitti ."]),
        ("zh", "我们喜欢音乐。学生学习历史！", ["我们 喜欢 音乐 。", "学生 学习 历史 ！"]),
        ("ja", "東京は「雨」です。", ["東京 は 「 雨 」 です 。"]),
        ("th", "ฉันชอบแมว", ["ฉัน ชอบ แมว"]),
        ("ar", "نعم؛ لماذا؟", ["نعم ؛ لماذا ؟"]),
        ("en-GB", "I can't.", ["I ca n't ."]),
    ],
)
def test_the_language_chooses_the_words(language, prose, expected):
    assert lines(prose, language) == expected


@given(st.text("aßЖΩʼªʰ中ก,", min_size=1, max_size=8))
def test_the_short_cuts_around_icu_change_nothing(piece):
    assert tokenize_prose(piece, "de").split() == list(WordBreaker(piece, "de"))


def test_a_book_without_a_space_is_cut_at_its_full_stops(tmp_path):
    sentences = corpus(
        "text", written(tmp_path, "我们喜欢音乐。" * 45_000), language="zh"
    ).sentences()
    sentences = list(sentences)
    assert list(chain(*sentences)) == ["我们", "喜欢", "音乐", "。"] * 45_000
    assert len(sentences) >= 44_999  # two may be joined where a passage ends


@given(st.text('aB .!?"()«,;-—é中。ß😀1\n', max_size=60), st.sampled_from(["en", "de", "zh"]))
def test_no_character_is_lost(text, language):
    assert "".join(tokenize_prose(text, language).split()) == "".join(text.split())


@given(st.lists(st.text("ab \n", max_size=6)))
def test_unwrapping_does_not_depend_on_the_chunks(chunks):
    def paragraphs(text, between):
        return [words for part in re.split(between, text) if (words := part.split())]

    assert paragraphs("".join(unwrap(chunks)), "\n") == paragraphs("".join(chunks), r"\n *\n")


def test_cutting_a_long_line_into_passages_changes_nothing(tmp_path, monkeypatch):
    path = written(tmp_path, "Mr. Fox ran to the old barn. It wasn't there, sadly. " * 40)
    monkeypatch.setattr(passages, "PASSAGE_CHARACTERS", 47)
    expected = ["Mr. Fox ran to the old barn .", "It was n't there , sadly ."] * 40
    assert list(map(" ".join, corpus("text", path).sentences())) == expected


@pytest.mark.slow
def test_workers_give_the_same_corpus(tmp_path, tiny_chunks, monkeypatch):
    monkeypatch.setattr(threads, "ITEMS_BEFORE_WORKERS", 2)
    source = corpus("text", written(tmp_path, "".join(f"It's no{n}. Go!\n" for n in range(150))))
    alone, shared = (decoded(prepare(source, tmp_path / str(n), threads=n)) for n in (1, 2))
    assert len(alone) == 300
    assert alone == shared


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("so tired😭😭 ok👍🏽", "so tired 😭 😭 ok 👍🏽"),
        (
            "See (https://a.org/b?c=1&d=2), www.b.org.",
            "See ( https://a.org/b?c=1&d=2 ) , www.b.org .",
        ),
        ("#monday, @some_user: no #1 in C#", "#monday , @some_user : no # 1 in C #"),
        ("salt &amp; pepper &amp;amp; &lt;3 AT&T;", "salt & pepper & < 3 AT & T ;"),
        (
            'It is the war." These are ‹stay› (so. And',
            'It is the war . " These are ‹ stay › ( so . And',
        ),
        ('He (or "Dr. Lee) met Mr. Smith', 'He ( or " Dr. Lee ) met Mr. Smith'),
        ("\u202bשלום\u202c green\u200btea", "שלום green tea"),
        ("ﬁrst, _very_ and _not so_ snake_case_name", "first , very and not so snake_case_name"),
    ],
)
def test_text_as_people_write_it(text, tokens):
    assert tokenize_prose(text, "en").split() == tokens.split()


@pytest.mark.parametrize("language", ["en", "de", "fr"])
@pytest.mark.parametrize(
    "address",
    [
        "ana.lee@example.org",
        "Jo_O'Neil+news@mail2.my-site.example",
        "Ana.Lee@Example.org",
        "https://example.org/A.Bc?Q=1!Go",
        "jürgen@bücher.example",
        "@ana@social.example",
        "example.org/hilfe",
        "EXAMPLE.ORG/A",
        "my-site.example.org:8080/a_b/c.html?d=1&e=%20#f",
        "example.org?q=owl",
        "ftp://example.org/a,b/",
        "WWW.example.org",
        "#montag",
    ],
)
def test_an_address_is_one_token_in_any_language(address, language):
    text = f"Hier ({address}), da: {address}, so {address}."
    assert lines(text, language) == [f"Hier ( {address} ) , da : {address} , so {address} ."]


@pytest.mark.parametrize("address", ["ana@example.org", "example.org/a", "https://example.org"])
def test_an_address_ends_where_chinese_goes_on(address):
    assert lines(f"我们喜欢{address}，学生{address}学习。", "zh") == [
        f"我们 喜欢 {address} ， 学生 {address} 学习 。"
    ]


@pytest.mark.parametrize("text", ["3.5km/h", "Mio.Euro/Jahr", "z.B./usw", "5@3.50", "und/oder"])
def test_what_is_no_address_is_still_split(text):
    assert len(tokenize_prose(text, "de").split()) > 1


@pytest.mark.parametrize(
    ("text", "joined"),
    [
        ("a commit-\ntee, well-\nknown", "a committee, well-known"),
        (
            "to commit to a tee, the committee, a commit-\ntee",
            "to commit to a tee, the committee, a committee",
        ),
        ("a sea by the side, a sea-\nside", "a sea by the side, a sea-side"),
        ("to co-operate, co-\noperate", "to co-operate, co-operate"),
        (
            "Anglo-\nSaxon pre-\nand post-war, a soft\xad\nly",
            "Anglo-Saxon pre- and post-war, a softly",
        ),
        ("an end-\n\nNew", "an end-\nNew"),
    ],
)
def test_a_word_that_was_broken_at_the_margin(text, joined):
    cut = text.index("\n") + 1
    assert "".join(unwrap([text])) == joined + "\n"
    assert "".join(unwrap([text[:cut], text[cut:]])).split()[0] == joined.split()[0]
