"""Word vectors as a step of a scikit-learn pipeline."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from synvec.vectors.loading import as_word_vectors


class TextEmbedder(TransformerMixin, BaseEstimator):
    """Turns each text into the mean of its words' vectors. `vectors` may also be a path."""

    def __init__(self, vectors: Any, language: str | None = None) -> None:
        self.vectors = vectors
        self.language = language

    def fit(self, X: Any, y: Any = None) -> Self:
        self.vectors_ = as_word_vectors(self.vectors)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        is_one_column = getattr(X, "shape", ())[1:] == (1,)
        return self.vectors_.embed(np.asarray(X)[:, 0] if is_one_column else X, self.language)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([f"textembedder{n}" for n in range(self.vectors_.dim)], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags
