import pytest


@pytest.fixture
def similarity(tmp_path):
    """Overrides for a small task that the toy corpus covers."""
    rows = ["dog fox 9", "dog horse 8", "dog in 1", "quickly often 7", "owl often 2", "dog zzz 5"]
    (tmp_path / "pairs.txt").write_text("\n".join(rows))
    return "task=[similarity]", f"task.similarity.path={tmp_path / 'pairs.txt'}"
