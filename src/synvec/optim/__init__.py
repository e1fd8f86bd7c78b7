"""Optimizers: the fused kernels of the sparse models, and SMORMS3."""
