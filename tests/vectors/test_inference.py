import pytest

from synvec.normalize import Normalization
from synvec.vectors.formats.contents import infer_normalization


@pytest.mark.parametrize(
    ("words", "rule"),
    [
        (["athens", "greece"], Normalization(lowercase=True)),
        (["<UNK>", "[PAD]", "athens"], Normalization(lowercase=True)),
        (["UNKNOWN", *(f"w{n}" for n in range(2000))], Normalization(lowercase=True)),
        (["Athens", "the"], Normalization(lowercase=False)),
        (["7", "77", "7777", "77th", "7.7"], Normalization(lowercase=True, digits="7")),
        (["7", "77", "7777", "77th", "7.5"], Normalization(lowercase=True)),
        (["a1", "b1", "c1", "d1", "e1"], Normalization(lowercase=True)),
    ],
)
def test_the_rule_follows_from_the_words(words, rule):
    assert infer_normalization(words)[0] == rule


def test_a_lower_case_file_covers_capitalised_questions_and_says_why(load):
    vectors = load(b"athens 1.0\ngreece 2.0\n")
    assert vectors.ids(["Athens", "Greece"]).tolist() == [0, 1]
    assert vectors.notes == ("0 of 2 words have capitals, so words are lowered before look-up.",)


def test_a_cased_file_keeps_its_distinctions(load):
    vectors = load(b"Turkey 1.0\nturkey 2.0\n")
    assert vectors.ids(["Turkey", "turkey"]).tolist() == [0, 1]
    assert "keep their case" in vectors.notes[0]
