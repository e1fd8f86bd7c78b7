import pytest
import torch

from synvec.optim.gradients import clip_and_decay
from synvec.optim.smorms3 import SMORMS3


def test_the_reference_trajectory():
    parameter = torch.ones(1, dtype=torch.float64)
    optimizer = SMORMS3([parameter])
    expected = [(0.998585786438, 1.5), (0.999376355853, 2.4625), (0.999008766474, 3.324328316237)]
    for gradient, figures in zip([0.5, -0.25, 0.1], expected, strict=True):
        parameter.grad = torch.full_like(parameter, gradient)
        optimizer.step()
        memory = optimizer.state[parameter]["memory"]
        assert (parameter.item(), memory.item()) == pytest.approx(figures, abs=1e-11)


def test_a_sparse_step_is_a_dense_step_on_its_rows_alone():
    torch.manual_seed(0)
    table = torch.randn(6, 3)
    rows, untouched = table[[1, 4]].clone(), table[[0, 2, 3, 5]].clone()
    optimizers = SMORMS3([table], lr=0.1), SMORMS3([rows], lr=0.1)
    for _ in range(4):
        values = torch.randn(3, 3)
        table.grad = torch.sparse_coo_tensor([[4, 1, 4]], values, (6, 3), check_invariants=True)
        rows.grad = torch.stack([values[1], values[0] + values[2]])
        for optimizer in optimizers:
            clip_and_decay(optimizer.param_groups[0]["params"], max_norm=1.0, decay=0.2)
            optimizer.step()
    torch.testing.assert_close(table[[1, 4]], rows)
    assert torch.equal(table[[0, 2, 3, 5]], untouched)


@pytest.mark.parametrize("max_norm", [0.5, 100.0])
def test_clipping_is_torchs_and_comes_before_decay(max_norm):
    torch.manual_seed(0)
    ours = [torch.randn(4, 2), torch.randn(3)]
    theirs = [parameter.clone() for parameter in ours]
    for mine, other in zip(ours, theirs, strict=True):
        other.grad = torch.randn_like(other)
        mine.grad = other.grad.to_sparse(1) if mine.ndim == 2 else other.grad.clone()
    clip_and_decay(ours, max_norm, decay=0.1)
    torch.nn.utils.clip_grad_norm_(theirs, max_norm)
    for mine, other in zip(ours, theirs, strict=True):
        torch.testing.assert_close(mine.grad.to_dense(), other.grad + 0.1 * other)


def test_the_state_of_a_half_precision_parameter_stays_float32():
    parameter = torch.ones(2, dtype=torch.float16)
    parameter.grad = torch.tensor([0, 1e-4], dtype=torch.float16)
    optimizer = SMORMS3([parameter])
    optimizer.step()
    reloaded = SMORMS3([parameter])
    reloaded.load_state_dict(optimizer.state_dict())
    assert parameter.isfinite().all()
    assert reloaded.state[parameter]["square"].dtype == torch.float32
    assert reloaded.state[parameter]["square"][1] > 0
