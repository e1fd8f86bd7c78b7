# @package _global_
# joblib's launcher, with one job on each visible GPU at a time. It needs trainer=gpu.
defaults:
  - joblib@hydra.launcher
  - _self_

hydra:
  launcher:
    n_jobs: ${gpu_count:}
    batch_size: 1 # so that no job waits behind another while a GPU is free
  callbacks:
    gpus:
      _target_: synvec.config.gpu_workers.GpuWorkers
      gpu_count: ${gpu_count:}
