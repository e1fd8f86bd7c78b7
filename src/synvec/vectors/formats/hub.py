"""A folder that sentence-transformers and model2vec load as a static model."""

from pathlib import Path
from typing import Any

import numpy as np

from synvec.disk.files import write_json
from synvec.errors import SynvecError
from synvec.normalize import Normalization, has_own_case_rule

_UNKNOWN = "[UNK]"
_MAX_CHARACTERS = 1000  # between spaces; the search for the longest word is quadratic in them
_MODULE = {
    "idx": 0,
    "name": "0",
    "path": ".",
    "type": "sentence_transformers.models.StaticEmbedding",
}


def write_hub(
    folder: Path, words: list[str], matrix: np.ndarray, normalization: Normalization, card: str
) -> None:
    """Write the vectors, a tokenizer for their words, and the model card."""
    try:
        from safetensors.numpy import save
        from tokenizers import Tokenizer, models, pre_tokenizers
    except ImportError as error:
        raise SynvecError(
            "format=hub needs more libraries. In your clone of synvec, run: "
            "pip install '.[distill]'"
        ) from error

    rows = {word: row for row, word in enumerate(words)}
    rows.setdefault(_UNKNOWN, len(words))
    # Without a prefix for later pieces, WordPiece takes the longest word that fits at each place.
    longest_match = models.WordPiece(
        rows,
        unk_token=_UNKNOWN,
        continuing_subword_prefix="",
        max_input_chars_per_word=_MAX_CHARACTERS,
    )
    tokenizer = Tokenizer(longest_match)
    tokenizer.normalizer = _normalizer(normalization, words)
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    config = {"model_type": "model2vec", "hidden_dim": matrix.shape[1], "normalize": False}
    write_json(folder / "config.json", config)
    write_json(folder / "modules.json", [_MODULE])
    (folder / "tokenizer.json").write_text(tokenizer.to_str(), "utf-8")
    embeddings = np.pad(matrix, [(0, len(rows) - len(words)), (0, 0)])
    # Unlike safetensors, Python reports a full disk as an OSError.
    (folder / "model.safetensors").write_bytes(save({"embeddings": embeddings}))
    (folder / "README.md").write_text(card, "utf-8")


def _normalizer(normalization: Normalization, words: list[str]) -> Any:
    """Return the normalization as steps of the tokenizers library."""
    from tokenizers import Regex, normalizers

    steps: list[Any] = [normalizers.NFC()]
    if normalization.lowercase and has_own_case_rule(normalization.language):
        steps += [normalizers.Replace("İ", "i"), normalizers.Replace("I", "ı")]
    if normalization.lowercase:
        steps.append(normalizers.Lowercase())
    if normalization.digits is not None:
        steps.append(normalizers.Replace(Regex(r"\d"), normalization.digits))
    negations = [word for word in words if word.endswith("n't")]
    if negations == ["n't"]:  # the corpus split `don't`, which must not be read as `don` + `'t`
        steps.append(normalizers.Replace("n't", " n't"))
    return normalizers.Sequence(steps)
