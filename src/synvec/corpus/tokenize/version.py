"""The version of the tokeniser, which is part of a run's identity."""

from importlib.metadata import version

from synvec.normalize import ENGLISH

RULES_VERSION = 3  # raise it with any change that gives some prose other tokens


def tokenizer_version(language: str) -> str:
    """Name the version of our rules, and of the libraries that split this language."""
    libraries = ["sentencex"] if language == ENGLISH else ["sentencex", "icu4py"]
    return ", ".join([f"rules {RULES_VERSION}", *(f"{name} {version(name)}" for name in libraries)])
