import shutil
from pathlib import Path

import pytest

RELEASE = Path(__file__).parents[1] / "released" / "411c012"


@pytest.fixture
def released(tmp_path, monkeypatch):
    """Work in a folder whose outputs/ holds what the release stored."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(RELEASE.parent / "inputs", "inputs")
    return shutil.copytree(RELEASE / "finished", Path("outputs"))


@pytest.fixture
def gsg(released):
    return next(released.glob("runs/gsg-linear-*"))
