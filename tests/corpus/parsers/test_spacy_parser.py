import shutil
import sys
from dataclasses import replace

import pytest

from synvec.errors import SynvecError
from tests.corpus.parsers.samples import SENTENCES, Listed, is_tree, read_trees

pytestmark = pytest.mark.slow


def test_what_looks_like_several_sentences_stays_one_tree(spacy_parser, tmp_path):
    run_on = [SENTENCES[0] + SENTENCES[1] + SENTENCES[2], ["."] * 9]
    spacy_parser.parse(Listed(run_on), tmp_path, threads=1)
    trees = read_trees(tmp_path)
    assert list(map(len, trees)) == list(map(len, run_on))
    assert all(map(is_tree, trees))


def test_new_words_are_not_remembered(spacy_parser):
    pipeline = spacy_parser.load()
    pipeline.parse(pipeline.tokenize(["Some zyzzyvas sleep."]))
    assert "zyzzyvas" not in pipeline.nlp.vocab.strings


def test_the_folder_of_an_unpacked_model_package_will_do(spacy_parser, tmp_path):
    shutil.copytree(spacy_parser.model, tmp_path / "en_tiny-1.0")
    unpacked = replace(spacy_parser, model=str(tmp_path))
    assert unpacked.load().model_digest == spacy_parser.load().model_digest


def test_other_weights_have_another_digest(spacy_parser, tmp_path):
    original = spacy_parser.load()
    original.nlp.get_pipe("parser").add_label("new")
    original.nlp.to_disk(tmp_path)
    assert replace(spacy_parser, model=str(tmp_path)).load().model_digest != original.model_digest


def test_a_missing_model_and_one_without_a_parser_are_named(spacy_parser, tmp_path):
    import spacy

    with pytest.raises(SynvecError, match="spacy download"):
        replace(spacy_parser, model="xx_no_such_model").load()
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(SynvecError, match="no dependency parser"):
        replace(spacy_parser, model=str(tmp_path)).load()


def test_without_spacy_the_message_says_how_to_get_it(spacy_parser, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(SynvecError, match="pip install"):
        spacy_parser.load()
