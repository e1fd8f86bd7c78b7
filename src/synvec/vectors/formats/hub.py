"""The folder of a static model, as sentence-transformers and model2vec load it."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save
from tokenizers import models

from synvec.disk.files import write_json
from synvec.errors import SynvecError
from synvec.normalize import Normalization
from synvec.vectors.formats.contents import Contents, infer_contents
from synvec.vectors.provenance import Provenance
from synvec.vectors.splitting import Splitter
from synvec.vectors.tokens import Tokens
from synvec.vocabulary import Vocabulary

FORMAT_VERSION = 1

_MODULE = {
    "idx": 0,
    "name": "0",
    "path": ".",
    "type": "sentence_transformers.models.StaticEmbedding",
}
_MAX_LENGTH = 512  # model2vec's, unless config.json has another
_WORD_END = "\t"


def write_hub(folder: Path, contents: Contents, dtype: str, card: str) -> None:
    """Write the vectors, the tokenizer that `embed` uses, and the model card."""
    words = contents.vocabulary.words
    splitter = Splitter(words, contents.normalization)
    spellings = {word: spelling for spelling, word in splitter.words.items()}
    # No text gives a token with a line end, so such a token stands for a word that none reaches.
    tokens = [spellings.get(word, f"{word}\n") for word in words]
    tokens = [token + _WORD_END if len(token) == 1 else token for token in tokens]
    # Only BPE can leave out an unknown word, whose zeros sentence-transformers would count in the
    # mean. It would spell that word in letters, but finds none that it knows with these affixes.
    whole_words = models.BPE(
        {token: row for row, token in enumerate(tokens)},
        merges=[],
        ignore_merges=True,
        continuing_subword_prefix="\n",
        end_of_word_suffix=_WORD_END,
    )
    (folder / "tokenizer.json").write_text(splitter.tokenizer(whole_words).to_str(), "utf-8")
    # The corpus's other phrases are no part of the model, and may be private.
    phrases = [p for p in contents.normalization.phrases if p.replace(" ", "_") in spellings]
    ours = {
        "format_version": FORMAT_VERSION,
        "normalization": replace(contents.normalization, phrases=tuple(phrases)).to_json(),
        "words": {token: word for token, word in zip(tokens, words, strict=True) if token != word},
        "provenance": contents.provenance.without_folders().to_json(),
    }
    config = {
        "model_type": "model2vec",
        "hidden_dim": contents.matrix.shape[1],
        "normalize": False,
        "max_length": None,
        "synvec": ours,
    }
    write_json(folder / "config.json", config, indent=None)
    write_json(folder / "modules.json", [_MODULE])
    # Unlike safetensors, Python reports a full disk as an OSError, and gives the usual file mode.
    (folder / "model.safetensors").write_bytes(save(_tensors(contents.matrix, dtype)))
    (folder / "README.md").write_text(card, "utf-8")


def _tensors(matrix: np.ndarray, dtype: str) -> dict[str, np.ndarray]:
    """Return the rows in `dtype`. In int8, each has its own scale, so short rows stay precise."""
    largest = np.abs(matrix).max(axis=1)
    if dtype == "int8":
        scales = np.where(largest > 0, largest / 127, 1)
        return {"embeddings": np.rint(matrix / scales[:, None]).astype(np.int8), "weights": scales}
    if largest.max() > np.finfo(dtype).max:
        raise SynvecError(f"These vectors have values too large for {dtype}. Set dtype=int8.")
    tensors = {"embeddings": matrix.astype(dtype)}
    if dtype == "float16":  # without weights, sentence-transformers sums in it, and may overflow
        tensors["weights"] = np.ones(len(matrix), np.float32)
    return tensors


def read_hub(folder: Path) -> Contents:
    """Read a static model. Ours gives the vectors that were exported, and another's its tokens."""
    try:
        modules = _read_json(folder / "modules.json", [_MODULE])
        kinds = [module["type"].rpartition(".")[2] for module in modules]
        if kinds not in (["StaticEmbedding"], ["StaticEmbedding", "Normalize"]):
            raise ValueError(f"its modules are {', '.join(kinds)}")
        inner = folder / modules[0]["path"]
        config = _read_json(folder / "config.json", {})
        tokens = Tokens(
            _read_matrix(inner / "model.safetensors"),
            (inner / "tokenizer.json").read_text("utf-8-sig"),
            config.get("max_length", _MAX_LENGTH),
            config.get("normalize", False),
        )
        if len(tokens.matrix) != tokens.tokenizer.get_vocab_size():
            raise ValueError("model.safetensors does not have a row for each token")
        ours = config.get("synvec", {})
        # A folder of another version has another rule, which only its own tokenizer holds.
        is_ours = ours.get("format_version") == FORMAT_VERSION
        contents = _our_words(tokens, ours) if is_ours else _whole_words(tokens)
        return contents._replace(provenance=Provenance.from_json(ours.get("provenance", {})))
    except Exception as error:  # tokenizers and safetensors raise nothing narrower
        raise SynvecError(
            f"{folder} is damaged, or is no static model ({error}). Give a folder of format=hub, "
            "of model2vec or of a StaticEmbedding. A transformer can only be a model.teacher."
        ) from error


def _read_json(path: Path, default: Any) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else default


def _read_matrix(path: Path) -> np.ndarray:
    """Return a row for each token, with model2vec's mapping and weights applied."""
    tensors = load_file(path)
    name = "embedding.weight" if "embedding.weight" in tensors else "embeddings"
    matrix = tensors[name][tensors.get("mapping", slice(None))].astype(np.float32)
    matrix *= np.reshape(tensors.get("weights", 1), (-1, 1))
    if not np.isfinite(matrix).all():
        raise ValueError("some of its values are not finite")
    return matrix


def _our_words(tokens: Tokens, ours: dict[str, Any]) -> Contents:
    spellings = map(tokens.tokenizer.id_to_token, range(len(tokens.matrix)))
    vocabulary = Vocabulary([ours["words"].get(spelling, spelling) for spelling in spellings])
    return Contents(vocabulary, tokens.matrix, Normalization(**ours["normalization"]))


def _whole_words(tokens: Tokens) -> Contents:
    """Return the tokens that are words: those whose text alone gives the same token again."""
    decoded = tokens.tokenizer.decode_batch([[row] for row in range(len(tokens.matrix))])
    texts = [text.strip().strip("▁") for text in decoded]  # that is the space of SentencePiece
    encodings = tokens.tokenizer.encode_batch_fast(texts, add_special_tokens=False)
    rows = [row for row, encoding in enumerate(encodings) if encoding.ids == [row]]
    rows = [row for row in rows if row != tokens.unknown_id]
    note = (
        f"Texts are embedded by the folder's own tokenizer, with max_length={tokens.max_length}. "
        "Only a native export keeps it; any other, or a combination, has whole words only."
    )
    words = Vocabulary([texts[row] for row in rows])
    return infer_contents(words, tokens.matrix[rows], notes=[note])._replace(tokens=tokens)
