import pytest
from joblib.externals.loky.backend import context

from synvec.errors import SynvecError
from synvec.threads import map_ahead, usable_cores


def test_a_containers_quota_limits_the_cores(monkeypatch):
    monkeypatch.setattr(context, "_cpu_count_cgroup", lambda _: 1)
    assert usable_cores() == 1


def test_a_flaw_in_the_items_comes_after_all_before_it():
    def items():
        yield from "abc"
        raise SynvecError("cut off")

    outputs = map_ahead(str.upper, items(), threads=8)
    assert [next(outputs) for _ in range(3)] == ["A", "B", "C"]
    with pytest.raises(SynvecError, match="cut off"):
        next(outputs)
