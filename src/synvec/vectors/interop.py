"""Vectors to and from the objects of gensim, spaCy and torch. Each is imported when it is used."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from synvec.errors import SynvecError
from synvec.normalize import Normalization, has_own_case_rule
from synvec.vectors.formats.contents import Contents, infer_contents, infer_normalization
from synvec.vectors.subwords import NGrams, Subwords
from synvec.vocabulary import UNKNOWN, Vocabulary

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
    return infer_contents(Vocabulary(words, counts), matrix, _gensim_subwords(keyed_vectors))


def _gensim_subwords(keyed: Any) -> Subwords | None:
    if not hasattr(keyed, "vectors_ngrams"):
        return None
    ngrams = NGrams.of_fasttext(keyed.min_n, keyed.max_n, keyed.bucket)
    if ngrams is None:
        return None
    used_buckets = np.flatnonzero(keyed.vectors_ngrams.any(axis=1))
    return Subwords(ngrams, used_buckets, keyed.vectors_ngrams[used_buckets], as_spelt=True)


def as_gensim(vocabulary: Vocabulary, matrix: np.ndarray) -> "KeyedVectors":
    from gensim.models import KeyedVectors

    keyed_vectors = KeyedVectors(matrix.shape[1])
    keyed_vectors.add_vectors(vocabulary.words, matrix)
    if vocabulary.counts.any():
        keyed_vectors.expandos["count"] = vocabulary.counts.copy()
    return keyed_vectors


def read_spacy(pipeline: "Language") -> Contents:
    """Copy a pipeline's vectors. Words that share a row each get a copy of it."""
    table = pipeline.vocab.vectors
    strings = pipeline.vocab.strings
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
    # If the words with capitals only repeat lower-case words, lowercasing can stand for them.
    words = [w for w, row in rows.items() if w == w.lower() or rows.get(w.lower()) != row]
    if not infer_normalization(words)[0].lowercase:
        words = list(rows)
    words.sort(key=rows.__getitem__)
    return infer_contents(Vocabulary(words), np.asarray(table.data)[[rows[w] for w in words]])


def as_spacy(words: list[str], matrix: np.ndarray, normalization: Normalization) -> "Language":
    """Return a blank pipeline that has the vectors, and finds lowercased words in any case."""
    spacy = _import_spacy()
    try:
        pipeline = spacy.blank(normalization.language)
    except ImportError:  # spaCy lacks the language, or the package that splits its words
        pipeline = spacy.blank("xx")
    # spaCy can look up a token in lower case, but lowers I and İ as English does.
    by_lower = normalization.lowercase and not has_own_case_rule(normalization.language)
    attribute = "LOWER" if by_lower else "ORTH"
    table = spacy.vectors.Vectors(data=matrix.copy(), name="synvec.vectors", attr=attribute)
    rows = {word: row for row, word in enumerate(words)}
    for row, word in enumerate(words):
        # A pipeline that is saved again forgets the attribute, and then needs these keys.
        for form in _with_capitals(word, normalization):
            rows.setdefault(form, row)
        if by_lower:
            rows.setdefault(word.lower(), row)  # for a marker such as <UNK>
    for form, row in rows.items():
        table.add(pipeline.vocab.strings.add(form), row=row)
    pipeline.vocab.vectors = table
    return pipeline


def _with_capitals(word: str, normalization: Normalization) -> list[str]:
    """Return the forms `Word` and `WORD`, if they normalize to the word."""
    dotted = word.replace("i", "İ")  # for Turkish
    forms = word.capitalize(), word.upper(), dotted[:1].upper() + word[1:], dotted.upper()
    return [form for form in forms if normalization(form) == word]


def save_spacy(pipeline: "Language", folder: Path) -> None:
    """Save a pipeline with the attribute by which its vectors are looked up, which spaCy omits."""
    pipeline.to_disk(folder)
    path = folder / "vocab" / "vectors.cfg"
    settings = json.loads(path.read_text("utf-8")) | {"attr": pipeline.vocab.vectors.attr}
    path.write_text(json.dumps(settings), "utf-8")


def open_spacy(folder: Path) -> "Language":
    """Load only the vocabulary of a saved pipeline, so that none of its components is needed."""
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
        raise SynvecError(
            "This needs spaCy. In your clone of synvec, run: pip install '.[spacy]'"
        ) from error
    return spacy


def as_torch(matrix: np.ndarray, freeze: bool) -> Any:
    """Return an `nn.Embedding` of the matrix and one more row, of zeros, for unknown words."""
    import torch

    weight = torch.from_numpy(np.pad(matrix, ((0, 1), (0, 0))))
    embedding = torch.nn.Embedding.from_pretrained(weight, freeze, padding_idx=len(matrix))
    embedding.register_forward_pre_hook(_unknown_to_padding)
    return embedding


def _unknown_to_padding(embedding: Any, inputs: tuple[Any]) -> Any:
    import torch

    ids = torch.as_tensor(inputs[0], device=embedding.weight.device)
    return ids.masked_fill(ids == UNKNOWN, embedding.padding_idx)
