# One process for each GPU. Under torchrun or srun, those are the processes that it started.
# Otherwise synvec starts them on this machine, also inside salloc or a batch script.
# A sparse model saves only at a full merge, so allow 50 steps in a scheduler's grace period.
defaults: [gpu, _self_]

devices: auto # every visible GPU
