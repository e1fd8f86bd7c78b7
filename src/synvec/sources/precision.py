"""Run a teacher in fewer bits, on processors where that is faster."""

import copy
import warnings
from typing import Any

import torch

# The share of the states' variance that rounding may change. The default teacher has 0.04 in int8,
# and loses less than .005 on word similarity.
_MOST_ERROR = 0.05


def precision_on(device: str) -> str:
    """Return the fastest type of number for a teacher's layers on this device."""
    if device != "cpu":
        return "float32"
    if torch.cpu._is_avx512_bf16_supported():
        return "bfloat16"
    return "int8" if torch.backends.quantized.engine == "x86" else "float32"


def reduced(encoder: Any, precision: str, sample: torch.Tensor) -> Any:
    """Return a copy of the encoder in that precision, if it reads the sample's tokens much alike.

    Otherwise return the encoder itself. Some have a few huge values, which int8 cannot span.
    """
    if precision == "int8":
        from torch.ao import quantization

        # A layer that narrows reads an activation's output, whose few large values round badly.
        layers = {
            name: quantization.per_channel_dynamic_qconfig
            for name, layer in encoder.named_modules()
            if isinstance(layer, torch.nn.Linear) and layer.in_features <= layer.out_features
        }
        with warnings.catch_warnings(action="ignore"):  # deprecated, as pyproject.toml notes
            quick = quantization.quantize_dynamic(encoder, layers)
    else:
        quick = copy.deepcopy(encoder).to(getattr(torch, precision))
    exact = encoder(sample)[0]
    error = (quick(sample)[0] - exact).square().mean() / exact.var(dim=1).mean()
    return quick if error < _MOST_ERROR else encoder
