import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from gensim.models import FastText, Word2Vec
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from synvec.errors import SynvecError
from synvec.normalize import Normalization
from synvec.vectors.export import export
from synvec.vectors.loading import as_word_vectors
from synvec.vectors.transformer import TextEmbedder
from synvec.vectors.word_vectors import WordVectors

WORDS = ["good", "bad", "film", "größe", "new york"]
TEXTS, LABELS = ["A good film.", "A bad film.", "Good!", "bad"] * 3, [1, 0] * 6


def test_the_embedding_gives_zeros_for_unknown_words_and_never_trains_them(vectors_of):
    vectors = vectors_of(WORDS)
    embedding, ids = vectors.to_torch(freeze=False), vectors.ids(["Good", "zebra", "new york"])
    assert isinstance(embedding, torch.nn.Embedding) and not vectors.to_torch().weight.requires_grad
    expected = np.stack([vectors["good"], np.zeros(4), vectors["new york"]])
    np.testing.assert_array_equal(embedding(ids).detach(), expected)
    embedding(torch.tensor(ids)[None]).sum().backward()
    torch.optim.SGD(embedding.parameters(), lr=1).step()
    np.testing.assert_allclose(embedding(ids).detach(), expected - [[1], [0], [1]], atol=1e-6)
    np.testing.assert_array_equal(vectors["good"], expected[0])
    assert pickle.loads(pickle.dumps(embedding))(ids).equal(embedding(ids))


# scikit-learn's other checks feed an estimator numbers, and it skips them for one that takes text.
@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_get_params_invariance",
        "check_set_params",
        "check_transformers_unfitted",
        "check_estimators_fit_returns_self",
        "check_estimators_overwrite_params",
        "check_dont_overwrite_parameters",
    ],
)
def test_scikit_learns_estimator_checks(vectors_of, check):
    getattr(estimator_checks, check)("TextEmbedder", TextEmbedder(vectors_of(WORDS)))


def test_vectors_iterate_over_their_words_and_take_no_numbers(with_subwords):
    vectors = with_subwords(WORDS)
    assert list(vectors) == WORDS
    assert 0 not in vectors
    with pytest.raises(TypeError, match="Expected a word"):
        vectors[0]


def test_the_transformer_opens_a_path(vectors_of, tmp_path):
    vectors = vectors_of(WORDS)
    vectors.save(tmp_path / "saved")
    from_path = TextEmbedder(tmp_path / "saved").fit_transform(TEXTS)
    assert np.array_equal(from_path, vectors.embed(TEXTS))


@pytest.mark.parametrize("useless", ["x", "vwxyz"])  # NumPy treats equal lengths differently
def test_the_transformer_in_a_grid_search_over_vectors(vectors_of, useless):
    vectors = vectors_of(WORDS)
    pipeline = make_pipeline(vectors.to_sklearn(), LogisticRegression(C=100))
    grid = {"textembedder__vectors": [vectors_of(list(useless)), vectors]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(pd.Series(TEXTS), LABELS)
    assert search.cv_results_["mean_test_score"].tolist() == [0.5, 1]
    assert pd.DataFrame(search.cv_results_)["param_textembedder__vectors"][1] is vectors
    assert search.best_estimator_[0].vectors is vectors
    assert pickle.loads(pickle.dumps(search)).predict(TEXTS).tolist() == LABELS
    with pytest.raises(NotFittedError):
        clone(pipeline[0]).transform(TEXTS)


@pytest.mark.parametrize("column", ["text", ["text"]])
def test_the_transformer_on_a_column_of_a_table(vectors_of, column):
    vectors, table = vectors_of(WORDS), pd.DataFrame({"text": TEXTS}, index=range(5, 17))
    columns = make_column_transformer((vectors.to_sklearn(), column)).set_output(transform="pandas")
    features = columns.fit_transform(table)
    assert features.index.equals(table.index)
    np.testing.assert_array_equal(features, vectors.embed(TEXTS))


@pytest.mark.slow
def test_spacy_loads_the_export_and_finds_words_with_capitals(vectors_of, tmp_path):
    import spacy

    vectors = vectors_of(WORDS)
    assert export(vectors, "spacy", tmp_path / "pipeline") == []
    pipeline = spacy.load(tmp_path / "pipeline")
    tokens = pipeline("Good Größe zebra")
    assert [token.has_vector for token in tokens] == [True, True, False]
    np.testing.assert_array_equal([token.vector for token in tokens[:2]], vectors.matrix[[0, 3]])
    for source in (pipeline, tmp_path / "pipeline"):
        back = as_word_vectors(source)
        assert back.words == WORDS
        np.testing.assert_array_equal(back.matrix, vectors.matrix)
    with pytest.raises(SynvecError, match="from_spacy"):
        WordVectors.load(tmp_path / "pipeline")


@pytest.mark.parametrize(
    ("rule", "words", "text"),
    [
        (Normalization(True), ["iphone", "mcdonald", "UNKNOWN"], "iPhone McDonalD IPHONE UNKNOWN"),
        (Normalization(False), ["iphone", "iPhone"], "iPhone iphone"),
        (Normalization(True, language="tr"), ["irak", "ırak"], "Irak İrak IRAK İRAK"),
    ],
)
@pytest.mark.slow
def test_spacy_gives_the_vectors_that_we_give(vectors_of, tmp_path, rule, words, text):
    import spacy

    vectors = replace(vectors_of(words), normalization=rule)
    export(vectors, "spacy", tmp_path / "pipeline")
    for pipeline in vectors.to_spacy(), spacy.load(tmp_path / "pipeline"):
        found = [token.vector for token in pipeline(text)]
        np.testing.assert_array_equal(found, [vectors[word] for word in text.split()])


@pytest.mark.slow
def test_words_that_share_a_row_in_spacy_all_keep_their_vector():
    import spacy

    pipeline = spacy.blank("en")
    with pytest.raises(SynvecError, match="no word vectors"):
        WordVectors.from_spacy(pipeline)
    pipeline.vocab.set_vector("Dog", np.float32([1, 2]))
    pipeline.vocab.set_vector("cat", np.float32([3, 4]))
    pipeline.vocab.vectors.add(pipeline.vocab.strings.add("hound"), row=0)
    vectors = WordVectors.from_spacy(pipeline)
    assert vectors.words == ["Dog", "hound", "cat"]
    assert vectors.matrix.tolist() == [[1, 2], [1, 2], [3, 4]]
    pipeline.vocab.vectors = spacy.vectors.Vectors(data=np.ones((5, 2), "f"), mode="floret")
    with pytest.raises(SynvecError, match="floret"):
        WordVectors.from_spacy(pipeline)


def test_gensims_fasttext_keeps_its_subwords(tmp_path):
    model = FastText([WORDS] * 3, vector_size=5, min_count=1, bucket=100, workers=1)
    as_word_vectors(model).save(tmp_path / "v")
    vectors, asked = WordVectors.load(tmp_path / "v"), [*WORDS, "Übergröße", "filmed"]
    np.testing.assert_allclose([vectors[word] for word in asked], model.wv[asked], atol=1e-6)


@pytest.mark.parametrize(
    ("source", "message"),
    [(np.eye(2), "type ndarray"), ({"a": [1]}, "type dict"), (Word2Vec(), "Train the model")],
)
def test_any_other_object_is_refused(source, message):
    with pytest.raises(SynvecError, match=message):
        as_word_vectors(source)


@pytest.mark.parametrize(("language", "chosen"), [("de", "de"), ("haw", "xx")])
@pytest.mark.slow
def test_the_spacy_pipeline_has_the_vectors_language_if_it_can(vectors_of, language, chosen):
    vectors = replace(vectors_of(WORDS), normalization=Normalization(language=language))
    assert vectors.to_spacy().lang == chosen
