import json
import sys
from pathlib import Path

import pytest

from tests.support import command


@pytest.mark.slow
@pytest.mark.parametrize("dim", [100, 300, 500])
def test_every_kernel_compiles_for_an_h100_and_moves_four_floats_at_a_time(tmp_path, dim):
    pytest.importorskip("triton")
    script = Path(__file__).with_name("compile_for_gpu.py")
    variables = {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    done = command(script, dim, cwd=tmp_path, launcher=[sys.executable], **variables)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    # The only single floats are a loss, GloVe's biases with their squares, and a row's word count.
    single = {"skip_gram": 1, "bag_of_words": 1, "continuous_window": 1, "glove": 5, "gather": 1}
    for name in (*single, "scatter"):
        assert found[name]["wide loads"] > 0
        assert (found[name]["wide atomics"] > 0) == (name != "gather")
        assert found[name]["single atomics"] == single.get(name, 0)
