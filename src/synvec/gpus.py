"""Name this process's GPUs, and check that torch can use them."""

import os
from functools import cache

from synvec.errors import SynvecError, check_integer, counted
from synvec.threads import process_pool

VISIBLE = "CUDA_VISIBLE_DEVICES"


def visible_gpus() -> list[str]:
    """Return the GPUs as CUDA_VISIBLE_DEVICES names them, or else the indices of all."""
    if VISIBLE in os.environ:
        return os.environ[VISIBLE].replace(",", " ").split()
    import torch

    return [str(index) for index in range(torch.cuda.device_count())]


@cache
def check_gpus(*indices: int) -> None:
    """Check GPUs that other processes will use.

    A short-lived process does it, since whoever has used a GPU keeps some of its memory.
    """
    with process_pool(1) as pool:
        for index in indices:  # on an error, `map` cancels calls, which breaks loky's shutdown
            pool.submit(check_gpu, index).result()


def check_gpu(index: int) -> None:
    """Run one operation on a GPU, since the driver also counts those that torch cannot use."""
    import torch

    check_integer("Each of trainer.devices", index, 0)
    names = visible_gpus()
    name = names[index] if index < len(names) else index
    choose = f"Choose others with {VISIBLE}, or set trainer=cpu."
    found = torch.cuda.device_count()
    if index >= found:
        raise SynvecError(f"GPU {name} is missing: torch finds {counted(found, 'GPU')}. {choose}")
    try:
        torch.ones(1, device=f"cuda:{index}").add_(1).item()
    except (RuntimeError, AssertionError) as error:
        cause = str(error).splitlines()[0]
        if "out of memory" in cause or "busy" in cause:
            raise SynvecError(f"GPU {name} is full ({cause}). {choose}") from error
        raise SynvecError(
            f"torch {torch.__version__} cannot use GPU {name} ({cause}). Its build for CUDA 13 "
            "needs driver 580 and a card newer than the V100. Update the driver, install torch's "
            "build for CUDA 12.6 (cu126), or set trainer=cpu."
        ) from error
