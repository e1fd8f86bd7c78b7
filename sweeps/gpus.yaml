# Any grid, with one job on each visible GPU at a time, and the machine's cores divided among them:
#   synvec train -cd sweeps -cn gpus model=gsg,gbow,won seed=1,2,3
defaults:
  - train
  - override trainer: gpu
  - override hydra/launcher: gpus
  - _self_

trainer:
  enable_progress_bar: false
hydra:
  mode: MULTIRUN
