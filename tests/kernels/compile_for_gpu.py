"""Compiles every Triton kernel for an H100, which needs no GPU, and prints what came out."""

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from synvec.kernels import gpu

CONSTANTS = {"TARGETS": 8, "COLUMNS": 128, "AVERAGE": True, "DIVIDE": True, "SLOTS": 4}
TYPES = {
    "offsets": "*i64",
    **dict.fromkeys(["words", "contexts", "slots", "targets"], "*i32"),
    **dict.fromkeys(["dim", "width", "n_examples", "n_targets"], "i32"),
    **dict.fromkeys(["rate", "x_max", "alpha"], "fp32"),
    **dict.fromkeys(CONSTANTS, "constexpr"),
}

for name in ("skip_gram", "bag_of_words", "continuous_window", "glove"):
    kernel = getattr(gpu, name)
    signature = {argument: TYPES.get(argument, "*fp32") for argument in kernel.arg_names}
    constants = {key: value for key, value in CONSTANTS.items() if key in signature}
    source = ASTSource(kernel, signature, constants)
    compiled = triton.compile(source, GPUTarget("cuda", 90, 32), options={"num_warps": 1})
    print(name, compiled.asm["cubin"][1:4].decode())
