import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.composing import compose_from_memory
from tests.wheel import Wheel

os.environ["OMP_WAIT_POLICY"] = "passive"  # a spinning thread takes the other tests' core
os.environ["WANDB_MODE"] = "offline"
os.environ["WANDB_ERROR_REPORTING"] = "false"
if not Path("/dev/nvidiactl").exists():
    os.environ["TRITON_INTERPRET"] = "1"  # read when Triton is imported, which torch may do

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
compose_from_memory()


def pytest_collection_modifyitems(items):
    """The manual's pages take minutes, so they go first, and both workers end together."""
    items.sort(key=lambda item: item.path.name != "test_manual.py")


@pytest.fixture(scope="module", autouse=True)
def frozen_libraries():
    gc.collect()
    gc.freeze()  # or each collection of garbage walks all the libraries' objects


@pytest.fixture(scope="session")
def real_data():
    """The folder of real corpora and benchmarks, which is not part of the repository."""
    beside = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("SYNVEC_DATA", beside)).resolve()
    if not (folder / "corpus").is_dir():
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("no real data: set SYNVEC_DATA")
    return folder


@pytest.fixture(scope="session")
def from_a_wheel(tmp_path_factory):
    """One for all of xdist's workers, so that its kernels are compiled once."""
    own = tmp_path_factory.getbasetemp()
    return Wheel((own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "wheel")


@pytest.fixture
def similarity(tmp_path):
    """Overrides for a small task that the toy corpus covers."""
    rows = ["dog fox 9", "dog horse 8", "dog in 1", "quickly often 7", "owl often 2", "dog zzz 5"]
    (tmp_path / "pairs.txt").write_text("\n".join(rows))
    return "task=[similarity]", f"task.similarity.path={tmp_path / 'pairs.txt'}"
