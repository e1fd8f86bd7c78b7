"""Vectors to and from the objects of gensim and spaCy. Each is imported only when it is used."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from synvec.errors import SynvecError
from synvec.normalize import Normalization, has_own_case_rule
from synvec.vectors.formats.row_buffer import Contents
from synvec.vectors.inference import infer_normalization
from synvec.vectors.subwords import NGrams, Subwords
from synvec.vocabulary import Vocabulary

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from spacy.language import Language


def read_gensim(keyed_vectors: "KeyedVectors") -> Contents:
    words = [str(key) for key in keyed_vectors.index_to_key]
    if not words:
        raise SynvecError("These gensim vectors have no words. Train the model first.")
    counts = keyed_vectors.expandos.get("count")
    counts = None if counts is None else counts[: len(words)].copy()
    matrix = keyed_vectors.vectors[: len(words)].copy()
    return Contents(words, matrix, [], counts, _gensim_subwords(keyed_vectors))


def _gensim_subwords(keyed: Any) -> Subwords | None:
    if not hasattr(keyed, "vectors_ngrams"):
        return None
    ngrams = NGrams.of_fasttext(keyed.min_n, keyed.max_n, keyed.bucket)
    if ngrams is None:
        return None
    in_use = np.flatnonzero(keyed.vectors_ngrams.any(axis=1))
    return Subwords(ngrams, in_use, keyed.vectors_ngrams[in_use], as_spelt=True)


def as_gensim(vocabulary: Vocabulary, matrix: np.ndarray) -> "KeyedVectors":
    from gensim.models import KeyedVectors

    keyed_vectors = KeyedVectors(matrix.shape[1])
    keyed_vectors.add_vectors(vocabulary.words, matrix)
    if vocabulary.counts.any():
        keyed_vectors.expandos["count"] = vocabulary.counts.copy()
    return keyed_vectors


def read_spacy(pipeline: "Language") -> Contents:
    """Words that share a row, as in spaCy's medium pipelines, each get a copy of it."""
    table, strings = pipeline.vocab.vectors, pipeline.vocab.strings
    if table.mode == "floret":
        raise SynvecError(
            "This spaCy pipeline has floret vectors, whose rows are hash buckets and not words. "
            "Give one with a table of words."
        )
    rows = {strings[key]: row for key, row in table.key2row.items() if key in strings}
    if not rows:
        raise SynvecError(
            "This spaCy pipeline has no word vectors. Give one that has, such as en_core_web_md."
        )
    words = sorted(_without_mere_capitals(rows), key=rows.__getitem__)
    return Contents(words, np.asarray(table.data)[[rows[word] for word in words]], [])


def _without_mere_capitals(rows: dict[str, int]) -> list[str]:
    """Where capitals only repeat lower-case words, the rule for case can stand for them."""
    words = [w for w, row in rows.items() if w == w.lower() or rows.get(w.lower()) != row]
    return words if infer_normalization(words)[0].lowercase else list(rows)


def as_spacy(words: list[str], matrix: np.ndarray, rule: Normalization) -> "Language":
    spacy = _import_spacy()
    try:
        pipeline = spacy.blank(rule.language)
    except ImportError:  # spaCy lacks the language, or the package that splits its words
        pipeline = spacy.blank("xx")
    # spaCy can look up a token in lower case, but lowers I and İ as English does.
    by_lower = rule.lowercase and not has_own_case_rule(rule.language)
    attribute = "LOWER" if by_lower else "ORTH"
    table = spacy.vectors.Vectors(data=matrix.copy(), name="synvec.vectors", attr=attribute)
    rows = {word: row for row, word in enumerate(words)}
    for row, word in enumerate(words):
        # A pipeline that is saved again forgets the attribute, and then needs these keys.
        for form in _with_capitals(word, rule):
            rows.setdefault(form, row)
        if by_lower:
            rows.setdefault(word.lower(), row)  # for a marker such as <UNK>
    for form, row in rows.items():
        table.add(pipeline.vocab.strings.add(form), row=row)
    pipeline.vocab.vectors = table
    return pipeline


def _with_capitals(word: str, rule: Normalization) -> list[str]:
    """`Word` and `WORD`, where the rule leads back from them to the word."""
    dotted = word.replace("i", "İ")
    forms = word.capitalize(), word.upper(), dotted[:1].upper() + word[1:], dotted.upper()
    return [form for form in forms if rule(form) == word]


def save_spacy(pipeline: "Language", folder: Path) -> None:
    """spaCy reads the attribute by which vectors are looked up, but does not write it."""
    pipeline.to_disk(folder)
    path = folder / "vocab" / "vectors.cfg"
    settings = json.loads(path.read_text("utf-8")) | {"attr": pipeline.vocab.vectors.attr}
    path.write_text(json.dumps(settings), "utf-8")


def open_spacy(folder: Path) -> "Language":
    """Only the vocabulary of a saved pipeline, so that none of its components is needed."""
    pipeline = _import_spacy().blank("xx")
    try:
        pipeline.vocab.from_disk(folder / "vocab", exclude=["lookups"])
    except (OSError, EOFError, ValueError) as error:
        raise SynvecError(f"The spaCy pipeline {folder} is damaged ({error}).") from error
    return pipeline


def _import_spacy() -> Any:
    try:
        import spacy
    except ImportError as error:
        raise SynvecError("This needs spaCy. Install it: pip install 'synvec[spacy]'") from error
    return spacy
