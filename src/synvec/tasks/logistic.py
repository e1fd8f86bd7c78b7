"""scikit-learn's logistic regression, with a failure to converge turned into a fact."""

import warnings
from typing import Any

import numpy as np


def fit_logistic(features: np.ndarray, labels: np.ndarray, **settings: Any) -> tuple[Any, bool]:
    """The fitted classifier, and whether its solver converged."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        classifier = LogisticRegression(**settings).fit(features, labels)
    return classifier, not any(issubclass(one.category, ConvergenceWarning) for one in caught)


def convergence_notes(converged: bool, key: str) -> list[str]:
    return [] if converged else [f"The classifier did not converge; raise {key}.max_iter."]
