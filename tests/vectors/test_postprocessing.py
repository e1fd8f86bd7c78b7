from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA

from synvec.errors import SynvecError

WORDS = [f"word{n}" for n in range(9000)]


@pytest.mark.parametrize("center", [False, True])
@pytest.mark.parametrize("count", [0, 2])
def test_it_equals_scikit_learns_components_projected_out(vectors_of, center, count):
    vectors = vectors_of(WORDS, dim=5)
    matrix = vectors.matrix.astype(np.float64)
    top = PCA().fit(matrix).components_[:count]
    shifted = matrix - center * matrix.mean(axis=0)
    found = vectors.postprocessed(center, count).matrix
    np.testing.assert_allclose(found, shifted - shifted @ top.T @ top, atol=1e-5)


def test_a_composed_word_moves_as_a_known_word_does(with_subwords):
    vectors = with_subwords(["abcdefgh", "cdefghij", "x", "y", "z"])
    vectors = replace(vectors, matrix=vectors.subwords.compose(vectors.words))
    after = vectors.postprocessed(center=True, remove_components=1)
    assert not np.allclose(after.matrix, vectors.matrix)
    np.testing.assert_allclose(after.subwords.compose(after.words), after.matrix, atol=1e-6)


@pytest.mark.parametrize("steps", [("yes", 0), (True, -1), (True, 1.5), (False, 4), (False, 0, 1)])
def test_a_bad_setting_is_named(vectors_of, steps):
    with pytest.raises(SynvecError, match=r"postprocess\.(center|remove_components|subwords)"):
        vectors_of(["a", "b"], dim=4).postprocessed(*steps)
