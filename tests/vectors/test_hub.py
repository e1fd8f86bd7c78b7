"""One rule from text to words, in `embed` and in the libraries that load our export."""

import json
import pickle
import random
import unicodedata
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from model2vec import StaticModel
from sklearn.metrics.pairwise import cosine_similarity
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers

import synvec
from synvec.api import run
from synvec.config.quoting import literal
from synvec.corpus.tokenize.prose import tokenize_prose
from synvec.errors import SynvecError
from synvec.normalize import Normalization
from synvec.vectors import pooling
from synvec.vectors.export import export
from synvec.vectors.provenance import Provenance, SeenText
from synvec.vectors.word_vectors import WordVectors, digest_vectors
from synvec.vocabulary import Vocabulary
from tests.support import train

PROSE = {
    "en": "“It wasn’t great,” said Mr. Lee of the well-known U.S. ﬁrm… America’s ports can't "
    "take 3,500.25 tons, and I cannot say why. We'll see at 10:30 -- or never! It was great😀 "
    "(see https://example.org/a-b). Social Security and women's rights came up in New York.",
    "de": "„Die Straße ist naß“, sagte Dr. Müller am Ufer. Seine E-Mail über 1.200,50 Bäume kam "
    "spät, aber die Bürger lasen sie gern.",
    "fr": "L’homme qu’on a vu aujourd’hui n’était pas là. « Peut-être demain », dit-elle à l'aube.",
    "el": "Ο ΛΟΓΟΣ του δασκάλου ήταν σύντομος. Ο λόγος της βροχής είναι ο άνεμος.",
    "tr": "IRMAK İstanbul'da yavaş akar. Irmak kıyısında iki çocuk ılık çay içti.",
    "ru": "Кто-то оставил ёлку у реки. Утром её нашли дети и принесли домой.",
    "hi": "नदी के किनारे एक छोटा गाँव है। वहाँ बच्चे रोज़ खेलते हैं।",
    "zh": "今天早上我们在河边散步，看见很多孩子。他们喜欢用iPhone拍照。",
    "ja": "地球温暖化は大きな問題です。東京の学生がコンピューターで調べた。",
    "th": "วันนี้อากาศดีมาก เด็กไปโรงเรียนและกินข้าวกับเพื่อน",
}
PHRASES = "social security", "women 's rights", "new york", "地球 温暖 化"
RULES = {language: Normalization(True, language=language) for language in PROSE} | {
    "en phrases": Normalization(True, phrases=PHRASES),
    "ja phrases": Normalization(True, language="ja", phrases=PHRASES),
    "en cased": Normalization(digits="7"),
}
STRANGERS = [
    "submarine",
    "a",
    "龘",
    "🦆",
    "\n",
    "\xad",
    "_",
    "[UNK]",
    "\t",
    "<unknown word>",
    "é",
]


def vectors_with(words, rule, dim=6):
    matrix = np.random.default_rng(0).normal(size=(len(words), dim))
    return WordVectors(Vocabulary(words), matrix, rule)


def corpus_words(rule):
    tokens = tokenize_prose(PROSE[rule.language], rule.language).split()
    return list(map(rule, rule.joined(tokens)))


def trained(rule):
    return vectors_with([word for word, _ in Counter(corpus_words(rule)).most_common()], rule)


def mixed_texts(rule):
    """Return stretches of prose, cut anywhere, with unknown words and other scripts put in."""
    choose = random.Random(0)
    prose = PROSE[rule.language]
    texts = [prose, prose.upper(), unicodedata.normalize("NFD", prose), prose * 40, "", "龘 zzz"]
    for _ in range(60):
        sources = choose.choices([prose, prose, *PROSE.values()], k=3) + [prose] * 2
        parts = [source[choose.randrange(len(source)) :][:25] for source in sources]
        parts += choose.sample(STRANGERS, 2)
        choose.shuffle(parts)
        texts.append(choose.choice(["", " "]).join(parts))
    return texts


def plain_embed(vectors, texts):
    rows = [[vectors[word] for word in vectors.tokenize(text) if word in vectors] for text in texts]
    return np.array([np.mean(found or [np.zeros(vectors.dim)], axis=0) for found in rows])


def sentence_transformer(folder):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(folder), device="cpu")


LIBRARIES = [
    pytest.param(StaticModel.from_pretrained, id="model2vec"),
    pytest.param(sentence_transformer, marks=pytest.mark.slow),
]


@pytest.mark.parametrize("name", RULES)
def test_a_text_is_split_as_its_corpus_was(name):
    rule = RULES[name]
    assert trained(rule).tokenize(PROSE[rule.language]) == corpus_words(rule)


@pytest.mark.parametrize("load", LIBRARIES)
@pytest.mark.parametrize("name", RULES)
def test_any_text_gets_one_vector_from_embed_and_from_the_export(tmp_path, name, load):
    vectors, texts = trained(RULES[name]), mixed_texts(RULES[name])
    assert export(vectors, "hub", tmp_path / "hub") == []
    wanted = plain_embed(vectors, texts)
    assert vectors.embed(texts) == pytest.approx(wanted, abs=1e-4)
    assert load(tmp_path / "hub").encode(texts) == pytest.approx(wanted, abs=1e-4)
    read = WordVectors.load(tmp_path / "hub")
    assert read.words == vectors.words and read.tokens is None
    assert read.embed(texts) == pytest.approx(wanted, abs=1e-4)


SMALL_TEXT = st.text("aAbn't.-_1 \n中文’\u0301\xa0😀", max_size=4)


@given(st.lists(SMALL_TEXT, min_size=1, unique=True), st.lists(SMALL_TEXT), st.booleans())
def test_any_vocabulary_is_exported_faithfully(tmp_path_factory, words, parts, has_phrases):
    rule = Normalization(True, phrases=("a b",) * has_phrases)
    vectors = vectors_with(list(dict.fromkeys([*words, "a_b"])), rule)
    texts = [*words, "".join(words), " ".join(words + parts), "".join(parts)]
    export(vectors, "hub", folder := tmp_path_factory.mktemp("any") / "hub")
    encoded = StaticModel.from_pretrained(folder).encode(texts)
    assert encoded == pytest.approx(vectors.embed(texts), abs=1e-5)
    assert WordVectors.load(folder).words == vectors.words


@pytest.mark.parametrize(
    ("known", "text", "words"),
    [
        ("sub marine s u b", "submarine", "submarine"),
        ("x-ray ed", "x-rayed X-Ray", "x - rayed x-ray"),
        ("no . no. mr.", "Mr. said no.", "mr. said no ."),
        ("great", "“great”😀 gr\xadeat™ \ud83d", '" great " 😀 great ?'),
        ("don't do n't", "Don’t, can't", "don't , ca n't"),
        ("well - known", "well-known", "well - known"),
        ("河边 散步", "河边龘散步" * 300, "河边 龘 散步 " * 300),
    ],
    ids=range(7),
)
def test_the_vocabulary_decides_and_an_unknown_word_stays_whole(known, text, words):
    assert vectors_with(known.split(), Normalization(True)).tokenize(text) == words.split()


def test_a_tokenised_corpus_keeps_its_words_and_a_language_can_be_named():
    vectors = vectors_with(
        ["no", "no.", "l'", "homme"], Normalization(True, tokenizer="whitespace")
    )
    assert vectors.tokenize("No. no") == ["no.", "no"]
    assert vectors.tokenize("L’homme", language="fr-FR") == ["l'", "homme"]


def test_unknown_words_of_a_string_are_composed_in_any_batches(with_subwords, monkeypatch):
    vectors = with_subwords(["walking", "dog", ","])
    wanted = vectors.embed([["walked", ",", "dog"], [], ["walked"]] * 3)
    monkeypatch.setattr(pooling, "_BATCH_SIZE", 20)
    texts = ["Walked, dog", "", ["Walked"]] * 3
    assert vectors.embed(texts) == pytest.approx(wanted, abs=1e-6) and wanted[2].any()
    assert pickle.loads(pickle.dumps(vectors)).embed(texts) == pytest.approx(wanted, abs=1e-6)


def test_phrases_are_found_as_they_are_written():
    english, japanese = trained(RULES["en phrases"]), trained(RULES["ja phrases"])
    assert english.words[english.id("Women’s rights")] == "women_'s_rights"
    assert japanese.words[japanese.id("地球温暖化")] == "地球_温暖_化"
    assert english.tokenize("social  security new_york") == ["social_security", "new_york"]
    assert "newyork" not in english


def test_extended_vectors_keep_their_subwords(with_subwords):
    vectors = with_subwords(["walking", "talked"])
    extended = vectors.extended(["walked"])
    assert "walked" in extended and extended["talking"].any()
    assert np.array_equal(extended["talking"], vectors["talking"])


def test_a_row_of_zeros_in_a_file_is_a_missing_word(load):
    vectors = load(b"absent 0 0\ndog 1 2\ngone 0.0 -0.0\ncat 2 1\n")
    assert (vectors.words, vectors.matrix.tolist()) == (["dog", "cat"], [[1, 2], [2, 1]])
    assert "zeros: 2 ('absent', 'gone')" in vectors.notes[0]
    with pytest.raises(SynvecError, match="nothing but rows of zeros"):
        load(b"absent 0.0 0.0\n")


@pytest.mark.parametrize("load", LIBRARIES)
@pytest.mark.parametrize(("dtype", "error"), [("float16", 0.002), ("int8", 0.01)])
def test_a_small_dtype_keeps_long_and_short_rows(tmp_path, load, dtype, error):
    vectors = vectors_with([f"w{n}" for n in range(50)], Normalization(), dim=64)
    vectors = replace(vectors, matrix=vectors.matrix * np.geomspace(0.001, 10, 50)[:, None])
    vectors.save(tmp_path / "v")
    run("export", f"vectors={tmp_path}/v", "format=hub", f"dtype={dtype}", f"out={tmp_path}/hub")
    texts = [*vectors.words, "w1 w2 unknown w40", "w49 w0 " * 3000]
    wanted = vectors.embed(texts)
    ours = WordVectors.load(tmp_path / "hub").embed(texts)
    for found in (load(tmp_path / "hub").encode(texts), ours):
        assert max(np.linalg.norm(found - wanted, axis=1) / np.linalg.norm(wanted, axis=1)) < error


def test_29_000_words_of_128_columns_fit_in_5_mb(tmp_path):
    words = [f"word{'-' * (n % 10 == 0)}{n}" for n in range(29_000)]
    export(vectors_with(words, Normalization(True), 128), "hub", tmp_path / "hub", dtype="int8")
    files = [file.stat() for file in (tmp_path / "hub").iterdir()]
    assert sum(file.st_size for file in files) <= 5_000_000
    assert len({file.st_mode for file in files}) == 1


@pytest.mark.parametrize(
    ("format", "dtype", "message"),
    [("glove", "int8", "Only format=hub"), ("hub", "int4", "one of"), ("hub", "float16", "large")],
)
def test_a_dtype_that_cannot_serve_is_refused(tmp_path, format, dtype, message):
    vectors = WordVectors(Vocabulary(["dog"]), [[1e6]], Normalization())
    with pytest.raises(SynvecError, match=message):
        export(vectors, format, tmp_path / "out", dtype=dtype)
    assert not (tmp_path / "out").exists()


def test_our_folder_keeps_its_provenance_and_nothing_private(tmp_path):
    source = {"revision": "abc", "licence": "mit"}
    seen = Provenance({"/home/roe/teacher": source, "org/name": source}, frozenset([SeenText("d")]))
    rule = Normalization(True, phrases=("jane roe", "new york"))
    replace(vectors_with(["new_york"], rule), provenance=seen).save(tmp_path / "roe")
    run("export", f"vectors={tmp_path}/roe", "format=hub", f"out={tmp_path}/hub")
    read = WordVectors.load(tmp_path / "hub").provenance
    assert (list(read.teachers), read.texts) == (["local model 1", "org/name"], seen.texts)
    assert not any(b"roe" in file.read_bytes() for file in (tmp_path / "hub").iterdir())
    assert "language: en\nlibrary_name: sentence-transformers\nlicense: mit" in (
        (tmp_path / "hub" / "README.md").read_text()
    )


PIECES = ["[UNK]", "[PAD]", "the", "dog", "cat", "walk", "##ed", "##s", ".", "bird"]
TEXTS = ["The dogs walked.", "zebra", "", "zebra cat " * 700, "ö . " * 9 + "dog", "[PAD] bird"]


def word_pieces():
    tokenizer = Tokenizer(models.WordPiece({t: n for n, t in enumerate(PIECES)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.decoder = decoders.WordPiece()
    tokenizer.add_special_tokens(PIECES[:2])
    return tokenizer


def sentence_pieces():
    pieces = [piece[2:] if "#" in piece else f"▁{piece}" for piece in PIECES[2:]]
    tokenizer = Tokenizer(models.Unigram([(p, -1) for p in ["<unk>", "<pad>", *pieces]], 0))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer


def saved_by_model2vec(folder, tokenizer=word_pieces, dtype="float32", **options):
    rows = 50 * np.random.default_rng(0).uniform(-1, 1, (len(PIECES), 4))
    StaticModel(rows.astype(dtype), tokenizer(), **options).save_pretrained(folder)
    return StaticModel.from_pretrained(folder)


@pytest.mark.parametrize("tokenizer", [word_pieces, sentence_pieces])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"normalize": True, "max_length": None, "dtype": "float16"},
        {"max_length": 5, "dtype": "int8", "weights": np.linspace(0.1, 1, 10)},
        {"token_mapping": np.arange(10) // 2, "weights": np.linspace(0.1, 1, 10)},
    ],
)
def test_a_folder_of_model2vec_embeds_as_model2vec_does(tmp_path, tokenizer, options):
    model = saved_by_model2vec(tmp_path / "hub", tokenizer, **options)
    vectors = WordVectors.load(tmp_path / "hub")
    assert vectors.embed(TEXTS) == pytest.approx(model.encode(TEXTS), rel=1e-3, abs=1e-4)
    assert vectors.words == ["the", "dog", "cat", "walk", ".", "bird"]
    for word in ("Dog", "walked"):
        assert vectors.similarity(word, model.encode(word)) == pytest.approx(1, abs=1e-3)
    vectors.save(tmp_path / "native")
    saved = WordVectors.load(tmp_path / "native")
    assert digest_vectors(saved) == digest_vectors(vectors)
    assert digest_vectors(saved) != digest_vectors(replace(vectors, tokens=None))


def test_a_foreign_tokenizer_moves_with_the_words_and_its_loss_is_said(tmp_path, caplog):
    saved_by_model2vec(tmp_path / "hub")
    vectors = WordVectors.load(tmp_path / "hub")
    assert vectors.tokenize(["Dogs", "zebra"]) == ["dog", "##s"]
    centred = vectors.postprocessed(center=True).embed(TEXTS[:1])
    assert centred == pytest.approx(vectors.embed(TEXTS[:1]) - vectors.matrix.mean(0), abs=1e-4)
    export(vectors, "hub", tmp_path / "again")
    assert "not its tokenizer" in caplog.text


@pytest.mark.slow
def test_a_static_embedding_of_sentence_transformers_is_read(tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    model = SentenceTransformer(modules=[StaticEmbedding(word_pieces(), embedding_dim=4)])
    model.save(str(tmp_path), create_model_card=False)
    embedded = WordVectors.load(tmp_path).embed(TEXTS)
    assert embedded[0] == pytest.approx(model.encode(TEXTS[0]), abs=1e-5)
    assert embedded == pytest.approx(StaticModel.from_pretrained(tmp_path).encode(TEXTS), abs=1e-5)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("model.safetensors", "version https://git-lfs.github.com/spec/v1"),
        ("tokenizer.json", "{"),
        ("tokenizer.json", Tokenizer(models.WordLevel({"a": 0}, "a")).to_str()),
        ("config.json", "[]"),
        ("modules.json", json.dumps([{"type": "models.Transformer", "path": ""}])),
    ],
    ids=range(5),
)
def test_a_damaged_folder_or_a_transformer_is_refused(tmp_path, name, content):
    saved_by_model2vec(tmp_path)
    (tmp_path / name).write_text(content)
    with pytest.raises(SynvecError, match="is damaged, or is no static model"):
        WordVectors.load(tmp_path)


def test_the_card_shows_no_folder_and_no_value_of_the_data(tmp_path):
    (folder := tmp_path / "O'Brien v Acme" / "files").mkdir(parents=True)
    rows = "der hund bellt,Jane Roe\nder hund schläft,Max Moe\n"
    (folder / "notes.csv").write_text("text,patient\n" + rows * 9, "utf-8")
    corpus = [
        "corpus=table",
        f"corpus.path={literal(str(folder / 'notes.csv'))}",
        "corpus.where=['patient!=Jane Roe']",
        "corpus.language=de",
    ]
    made = train(tmp_path, *corpus, "model=random", "model.dim=7")
    run("export", f"vectors={made.path}", "format=hub", f"out={tmp_path}/hub")
    card = (tmp_path / "hub" / "README.md").read_text()
    assert all(shown in card for shown in ("language: de", "license: unknown", "model.dim=7"))
    assert not any(private in card for private in ("Brien", "Acme", "files", "notes", "Roe"))


def test_a_folder_is_scored_with_its_own_tokenizer_and_can_be_combined(tmp_path, vectors_of):
    model = saved_by_model2vec(tmp_path / "theirs")
    export(vectors_of(["dog", "cat", "dogs"]), "hub", tmp_path / "ours")
    pairs = [(a, b) for a in ("dogs", "cats walked") for b in ("birds", "the dog", "walks", "cat")]
    cosines = [cosine_similarity(model.encode(list(pair)))[0, 1] for pair in pairs]
    lines = [f"{a},{b},{cosine}\n" for (a, b), cosine in zip(pairs, cosines, strict=True)]
    (tmp_path / "pairs.csv").write_text("".join(lines))
    task = "task=[sentence_pairs]", f"task.sentence_pairs.path={tmp_path}/pairs.csv"
    places = "logger=csv", f"output_dir={tmp_path}"
    scored = synvec.evaluate(f"vectors={tmp_path}/theirs", *task, *places)
    assert scored.scores["sentence_pairs"] == pytest.approx(1)
    joined = synvec.combine(f"vectors=[{tmp_path}/ours,{tmp_path}/theirs]", "task=[]", *places)
    assert {"dogs", "bird"} < set(joined.vectors.words) and joined.vectors.tokens is None
