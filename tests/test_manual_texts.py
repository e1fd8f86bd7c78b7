"""The manual's page on searching texts as it is written, from a wheel and with the real teacher."""

import numpy as np
import pandas as pd
import pytest

from tests.manual import follow
from tests.support import REPOSITORY, runs_in

pytestmark = pytest.mark.slow


def test_the_page_leads_from_a_csv_to_a_small_model_that_searches(
    tmp_path, real_data, from_a_wheel
):
    table = pd.read_csv(real_data / "texts" / "banking77" / "train.csv")[::50]
    table = table[~table.text.str.contains("thief|\n")]
    table.to_csv(tmp_path / "texts.csv", index=False)
    *_, printed = follow(REPOSITORY / "docs" / "texts.md", tmp_path, **from_a_wheel.variables)

    found = [line.split(" ", 1)[1] for line in printed.splitlines()]
    assert "stolen" in table.set_index("text").category[found[0]]
    assert sum(file.stat().st_size for file in (tmp_path / "search-model").iterdir()) < 5e6
    vectors = runs_in(tmp_path / "outputs")[0].vectors
    assert "thief" in vectors  # which only the teacher knows
    query, *texts = vectors.embed(["a thief has my card", *found])
    cosines = texts @ query / np.linalg.norm(texts, axis=1) / np.linalg.norm(query)
    shown = [float(line.split()[0]) for line in printed.splitlines()]
    assert shown == pytest.approx(cosines, abs=0.01)
