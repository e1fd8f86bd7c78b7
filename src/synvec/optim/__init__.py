"""Update rules and optimizers: the sparse models' fused kernels, and SMORMS3."""
