"""Another tool's static model, which embeds a text by the tokens of its own tokenizer."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from synvec.vectors.pooling import count_items, means, unit_rows, without_surrogates


@dataclass(frozen=True, eq=False)
class Tokens:
    """A tokenizer with a row for each of its tokens, used as model2vec uses them."""

    matrix: np.ndarray  # float32, [tokens, dim]
    definition: str  # the content of tokenizer.json
    max_length: int | None  # in tokens
    normalize: bool  # whether a text's vector has length one

    @property
    def settings(self) -> dict[str, Any]:
        return {key: vars(self)[key] for key in ("definition", "max_length", "normalize")}

    @cached_property
    def tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_str(self.definition)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        """Return the known tokens of each text, up to `max_length`."""
        cut = without_surrogates([text[: self._max_characters] for text in texts])
        encodings = self.tokenizer.encode_batch_fast(cut, add_special_tokens=False)
        is_known = self.unknown_id.__ne__
        return [list(filter(is_known, encoding.ids))[: self.max_length] for encoding in encodings]

    def compose(self, texts: Sequence[str]) -> np.ndarray:
        """Return the mean of the tokens of each word or text, or zeros if it has none."""
        ids, counts = count_items(self.ids(texts) or [[]])  # Arrow needs one list to know a list
        return means(counts[: len(texts)], self.matrix[ids], np.ones(len(ids), bool))

    def embed(self, texts: list[str]) -> np.ndarray:
        vectors = self.compose(texts)
        return unit_rows(vectors) if self.normalize else vectors

    @cached_property
    def _max_characters(self) -> int | None:
        """Return where model2vec cuts a text before it counts the tokens."""
        median = int(np.median(list(map(len, self.tokenizer.get_vocab()))))
        return self.max_length and self.max_length * median

    @cached_property
    def unknown_id(self) -> int:
        model = json.loads(self.definition)["model"]
        found = model.get("unk_id", self.tokenizer.token_to_id(model.get("unk_token") or ""))
        return -1 if found is None else found
