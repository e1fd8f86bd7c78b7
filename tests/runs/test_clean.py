import shutil
from pathlib import Path

import pytest

from synvec import Run, SynvecError
from synvec.api import run
from tests.support import train


def files():
    return {file for file in Path("outputs").rglob("*") if file.is_file() and file.name != ".lock"}


def models(checkpoints):
    return sorted("-".join(file.parents[1].name.split("-")[:2]) for file in checkpoints)


def test_it_shows_first_and_then_deletes_only_spare_checkpoints(released, capsys):
    before = files()
    shown = run("clean")
    said = capsys.readouterr().out
    assert files() == before and all(str(file) in said for file in shown)
    assert "model.init_from" in said and "task=[ordering]" in said
    assert run("clean", "delete=true") == shown and before - files() == set(shown)
    assert models(shown) == ["glove-linear", "gsg-deps", "gsg-linear"]


def test_unfinished_busy_and_named_runs_keep_theirs(released, gsg):
    shutil.rmtree(next(released.glob("runs/gsg-deps*")) / "vectors")
    with Run(next(released.glob("runs/glove*"))).lock(wait=False):
        assert run("clean", "delete=true", f"keep=[{gsg}]") == []
    assert len(list(released.glob("runs/*/checkpoints/last.ckpt"))) == 4


def test_a_run_that_another_starts_from_keeps_its_checkpoint(released, gsg):
    train(released, "model=gbow", "model.dim=8", f"model.init_from={gsg}")
    assert models(run("clean")) == ["gbow-linear", "glove-linear", "gsg-deps"]


def test_a_misspelt_run_to_keep_stops_it(released):
    before = files()
    with pytest.raises(SynvecError, match="outputs/runs/gsg is none"):
        run("clean", "delete=true", "keep=outputs/runs/gsg")
    assert files() == before
