"""The version of the tokeniser, which is part of a run's identity."""

from importlib.metadata import version

from synvec.normalize import ENGLISH, language_of

RULES_VERSION = 3  # raise it with any change that gives some prose other tokens


def tokenizer_version(rules: int, language: str) -> str:
    """Name the version of our rules, and of the libraries that split this language."""
    is_english = (language_of(language) or ENGLISH) == ENGLISH
    libraries = ["sentencex"] if is_english else ["sentencex", "icu4py"]
    return ", ".join([f"rules {rules}", *(f"{name} {version(name)}" for name in libraries)])
