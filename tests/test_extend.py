"""The example of docs/extending.md, from a folder outside the package."""

import shutil

import pytest

from tests.forking import forked
from tests.support import REPOSITORY, runs_in


@pytest.fixture
def synvec_in_example(tmp_path):
    shutil.copytree(REPOSITORY / "docs" / "example", tmp_path, dirs_exist_ok=True)
    return lambda line: forked(*line.split(), cwd=tmp_path, PYTHONPATH=".")


def test_an_outside_context_model_and_task_work_together(tmp_path, synvec_in_example):
    done = synvec_in_example(
        "train -m -cd conf corpus=toy context=previous model=hinge,gsg,random task=[odd]"
        " model.subsample=0 threads=1"
    )
    assert done.returncode == 0, done.stderr
    runs = {run.record["labels"]["model"]: run for run in runs_in(tmp_path / "outputs")}
    assert runs["hinge"].scores["odd"] >= 0.9 > runs["random"].scores["odd"]
    assert [runs[name].record["path"] for name in ("hinge", "gsg")] == ["autograd", "fused"]
    assert "hinge previous unbound" in synvec_in_example("compare").stdout


def test_a_loss_of_ones_own_is_never_trained_by_the_parents_kernel(synvec_in_example):
    done = synvec_in_example("train -cd conf corpus=toy model=hinge optimizer=fused task=[]")
    assert done.returncode == 1 and "Hinge has a loss of its own" in done.stderr
