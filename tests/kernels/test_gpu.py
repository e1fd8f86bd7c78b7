import sys
from pathlib import Path

import pytest

from tests.support import command


def test_every_kernel_compiles_for_a_real_gpu(tmp_path):
    pytest.importorskip("triton")
    script = Path(__file__).with_name("compile_for_gpu.py")
    variables = {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    done = command(script, cwd=tmp_path, launcher=[sys.executable], **variables)
    kernels = ["skip_gram", "bag_of_words", "continuous_window", "glove"]
    assert done.stdout.splitlines() == [f"{name} ELF" for name in kernels], done.stderr
