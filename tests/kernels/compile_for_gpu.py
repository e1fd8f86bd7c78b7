"""Compiles every Triton kernel for an H100, which needs no GPU, and counts its instructions."""

import json
import re
import sys

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from synvec.kernels import gpu

WIDTH = -(-int(sys.argv[1]) // 16) * 16
CONSTANTS = gpu.launch_keywords(WIDTH, TARGETS=6, AVERAGE=True, DIVIDE=True, SLOTS=4)
IDS = ["words", "contexts", "slots", "targets", "word_rows", "context_rows", "subword_rows"]
TYPES = {
    "offsets": "*i64",
    **dict.fromkeys(IDS, "*i32"),
    **dict.fromkeys(["dim", "width", "start", "stop", "first", "n_targets"], "i32"),
    **dict.fromkeys(["rate", "x_max", "alpha", "max_words_per_row"], "fp32"),
    **dict.fromkeys(CONSTANTS, "constexpr"),
}
INSTRUCTIONS = {
    "wide loads": r"ld\.global\S*\.v4\.",
    "wide atomics": r"(?:atom|red)\.global\S*\.v4\.",
    "single atomics": r"(?:atom|red)\.global(?!\S*\.v[24]\.)",
}


def counts(kernel):
    signature = {argument: TYPES.get(argument, "*fp32") for argument in kernel.arg_names}
    constants = {key: value for key, value in CONSTANTS.items() if key in signature}
    # What a launch finds out by itself: torch aligns its tensors, and we pad the rows.
    aligned = [
        n for n, (key, kind) in enumerate(signature.items()) if "*" in kind or key == "width"
    ]
    source = ASTSource(
        kernel, signature, constants, {(n,): [["tt.divisibility", 16]] for n in aligned}
    )
    options = {"num_warps": CONSTANTS["num_warps"]}
    ptx = triton.compile(source, GPUTarget("cuda", 90, 32), options=options).asm["ptx"]
    return {name: len(re.findall(pattern, ptx)) for name, pattern in INSTRUCTIONS.items()}


NAMES = "skip_gram", "bag_of_words", "continuous_window", "glove", "gather", "scatter"
print(json.dumps({name: counts(getattr(gpu, name)) for name in NAMES}))
