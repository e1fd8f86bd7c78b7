import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from synvec.data.bag_operations import products, sums
from synvec.kernels import rows as kernels


@given(st.lists(st.integers(0, 5), min_size=1, max_size=6), st.integers(1, 50))
def test_the_kernels_give_torchs_values_and_gradients(sizes, width):
    torch.manual_seed(width)
    offsets = torch.tensor([0, *sizes]).cumsum(0)
    shapes = (sum(sizes), width), (len(sizes), 6, width)
    single = [torch.randn(shape, requires_grad=True) for shape in shapes]
    double = [each.detach().double().requires_grad_() for each in single]  # which torch handles
    outputs = []
    for rows, targets in (single, double):
        values = sums(rows, offsets), products(rows, targets, offsets)
        loss = sum(value.sin().sum() for value in values)
        outputs.append([*values, *torch.autograd.grad(loss, [rows, targets])])
    for ours, plain in zip(*outputs, strict=True):
        assert torch.allclose(ours.double(), plain, atol=1e-3)


def test_no_shape_or_id_takes_a_kernel_out_of_bounds():
    offsets, rows = torch.tensor([0, 2, 3]), torch.ones(3, 20)
    for wrong in (
        (rows[:2], torch.ones(2, 6, 20)),
        (rows, torch.ones(3, 6, 20)),
        (rows, torch.ones(2, 6, 9)),
    ):
        with pytest.raises(ValueError, match="shape"):
            products(*wrong, offsets)
    for row in (-1, 3):
        with pytest.raises(IndexError):
            kernels.gather(rows.numpy(), torch.tensor([0, row]).int().numpy(), rows[:2].numpy())
