"""A folder that sentence-transformers and model2vec load as a static model."""

from pathlib import Path
from typing import Any

import numpy as np

from synvec.disk.files import write_json
from synvec.errors import SynvecError
from synvec.normalize import Normalization, has_own_case_rule

_UNKNOWN = "[UNK]"
_MOST_CHARACTERS = 1000  # between spaces; the search for the longest word is quadratic in them
_MODULE = {
    "idx": 0,
    "name": "0",
    "path": ".",
    "type": "sentence_transformers.models.StaticEmbedding",
}


def write_hub(folder: Path, words: list[str], matrix: np.ndarray, rule: Normalization) -> None:
    try:
        from safetensors.numpy import save_file
        from tokenizers import Tokenizer, models, pre_tokenizers
    except ImportError as error:
        raise SynvecError(
            "format=hub needs more libraries: pip install 'synvec[distill]'"
        ) from error

    rows = {word: row for row, word in enumerate(words)}
    rows.setdefault(_UNKNOWN, len(words))
    # Without a prefix for later pieces, WordPiece takes the longest word that fits at each place.
    longest_match = models.WordPiece(
        rows,
        unk_token=_UNKNOWN,
        continuing_subword_prefix="",
        max_input_chars_per_word=_MOST_CHARACTERS,
    )
    tokenizer = Tokenizer(longest_match)
    tokenizer.normalizer = _normalizer(rule, [word for word in words if word.endswith("n't")])
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    config = {"model_type": "model2vec", "hidden_dim": matrix.shape[1], "normalize": False}
    write_json(folder / "config.json", config)
    write_json(folder / "modules.json", [_MODULE])
    (folder / "tokenizer.json").write_text(tokenizer.to_str(), "utf-8")
    embeddings = np.pad(matrix, [(0, len(rows) - len(words)), (0, 0)])
    save_file({"embeddings": embeddings}, folder / "model.safetensors")


def _normalizer(rule: Normalization, negations: list[str]) -> Any:
    from tokenizers import Regex, normalizers

    steps: list[Any] = [normalizers.NFC()]
    if rule.lowercase and has_own_case_rule(rule.language):
        steps += [normalizers.Replace("İ", "i"), normalizers.Replace("I", "ı")]
    if rule.lowercase:
        steps.append(normalizers.Lowercase())
    if rule.digits is not None:
        steps.append(normalizers.Replace(Regex(r"\d"), rule.digits))
    if negations == ["n't"]:  # or `don't` would begin with the word `don`
        steps.append(normalizers.Replace("n't", " n't"))
    return normalizers.Sequence(steps)
