import shutil
from pathlib import Path

import pytest

from tests.released.commands import RECORDED_IN

HERE = Path(__file__).parent


@pytest.fixture
def work_in(tmp_path, monkeypatch):
    """Call it with a release's commit, to work in a copy of what that release stored."""

    def enter(release):
        copy = shutil.copytree(HERE / release, tmp_path / "copy")
        shutil.copytree(HERE / "inputs", copy / "inputs")
        for file in copy.rglob("run.json"):
            file.write_text(file.read_text().replace(RECORDED_IN, str(copy)))
        monkeypatch.chdir(copy)

    return enter
