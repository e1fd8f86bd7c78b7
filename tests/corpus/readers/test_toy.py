import numpy as np

from synvec.corpus.readers.toy import toy_sentences
from tests.corpus.making import corpus, decoded, prepare, write_conllu


def test_the_seed_decides():
    assert list(toy_sentences(200, 1)) == list(toy_sentences(200, 1)) != list(toy_sentences(200, 2))


def test_the_corpus_equals_its_own_valid_conllu(tmp_path):
    write_conllu(toy_sentences(3000, 4), tmp_path / "toy.conllu")
    sources = corpus("toy", size=3000, seed=4), corpus("conllu", tmp_path / "toy.conllu")
    toy, read = (prepare(source, tmp_path, needs="trees") for source in sources)
    assert "synthetic" in sources[0].name
    assert 3000 <= toy.n_tokens < 3020
    assert (decoded(toy), toy.relation_names) == (decoded(read), read.relation_names)
    for name in ("heads", "relations", "tags"):
        assert np.array_equal(toy.columns[name], read.columns[name])


def test_the_layers_agree():
    for sentence in toy_sentences(3000, 0):
        assert sentence.heads.count(0) == 1
        for tag, head, relation in zip(
            sentence.tags, sentence.heads, sentence.relations, strict=True
        ):
            assert (tag == "ADP") == (relation == "case")
            assert tag != "ADP" or sentence.relations[head - 1] == "obl"


def test_neighbours_tell_the_word_classes(tmp_path):
    encoded = prepare(corpus("toy"), tmp_path)
    tokens, size = encoded.tokens, len(encoded.vocabulary)
    profiles = np.zeros((size, 2 * size))
    np.add.at(profiles, (tokens[1:], tokens[:-1]), 1)
    np.add.at(profiles, (tokens[:-1], size + tokens[1:]), 1)
    profiles = np.sqrt(profiles / profiles.sum(axis=1, keepdims=True))
    second_nearest = np.argsort(-profiles @ profiles[encoded.vocabulary.id("dog")])[1]
    animals = {"cat", "horse", "fox", "rabbit", "goat", "owl", "wolf"}
    assert encoded.vocabulary.words[second_nearest] in animals
