import unicodedata

import pytest

from synvec.normalize import Normalization, language_of


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("language", "word", "lowered"),
    [
        ("tr", "İSTANBUL", "istanbul"),
        ("tr", "ILIK", "ılık"),
        ("tr", "MİLLÎ", "millî"),
        ("az", "İŞIQ", "işıq"),
        ("de", "INSEL", "insel"),
        ("el", "ΟΔΟΣ", "οδος"),
    ],
)
def test_case_is_lowered_by_the_rule_of_the_language(form, language, word, lowered):
    assert Normalization(True, language=language)(unicodedata.normalize(form, word)) == lowered
    assert Normalization(False, language=language)(word) == word


def test_settings_hold_a_language_only_if_it_is_not_the_default():
    assert Normalization(True, "7").settings() == {"lowercase": True, "digits": "7"}
    turkish = Normalization(True, language="tr")
    assert Normalization(**turkish.settings()) == turkish


def test_a_language_is_known_by_any_of_its_codes():
    assert {language_of(code) for code in ("tr", "TR", "tur", "tr-TR", "tr_CY")} == {"tr"}
    assert language_of("turkish") is None
