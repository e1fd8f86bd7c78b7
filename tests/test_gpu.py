"""Whole jobs on a GPU with the default settings, and their races simulated where there is none."""

import pytest
import torch

from synvec.errors import Diverged
from tests.support import TRAINED_MODELS, train

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
SPARSE = ["gbow", "ssg", "fasttext", "glove model.subwords=true"]
SIMULATED = "optimizer._target_=benchmarks.simulated_gpu.SimulatedGPU", "optimizer.in_flight=1024"
# So few words and so much text that every row has many updates in flight.
MANY_RACES = "corpus.size=100000", "model.epochs=1"


@pytest.fixture
def many_in_flight(monkeypatch):
    """A toy corpus's small batches get many GPU programs, as a large corpus's do."""
    monkeypatch.setattr("synvec.optim.fused._MIN_EXAMPLES_PER_PROGRAM", 16)


def final_loss(folder, *overrides):
    return train(folder, *overrides).history["train/recent_loss"][-1]


@needs_gpu
@pytest.mark.parametrize("subwords", ["false", "true"])
@pytest.mark.parametrize("model", TRAINED_MODELS)
def test_a_gpu_reaches_the_loss_of_a_cpu(tmp_path, model, subwords, many_in_flight):
    job = f"model={model}", f"model.subwords={subwords}", *MANY_RACES
    on_cpu, on_gpu = (final_loss(tmp_path, *job, f"trainer={name}") for name in ("cpu", "gpu"))
    assert on_gpu == pytest.approx(on_cpu, rel=0.1)


@needs_gpu
def test_tasks_that_train_a_network_score_on_a_gpu_as_on_a_cpu(tmp_path):
    trees = "tests/released/inputs/trees.conllu"
    tasks = "task=[mlp_pos,parse]", f"task.mlp_pos.path={trees}", f"task.parse.path={trees}"
    tasks += "task.parse.steps=300", "task.mlp_pos.epochs=50"
    assert train(tmp_path, *tasks, "trainer=gpu").scores == {"mlp_pos": 1, "parse": 1}


@pytest.mark.parametrize("model", SPARSE)
def test_simulated_races_leave_the_loss_near_that_of_one_thread(tmp_path, model, many_in_flight):
    job = *f"model={model}".split(), *MANY_RACES, "corpus.size=40000"
    raced, alone = final_loss(tmp_path, *job, *SIMULATED), final_loss(tmp_path, *job)
    assert raced == pytest.approx(alone, rel=0.1)


def test_the_same_races_diverge_when_every_row_has_the_whole_rate(tmp_path, many_in_flight):
    with pytest.raises(Diverged):
        train(tmp_path, *MANY_RACES, *SIMULATED, "+optimizer.damped=false")
