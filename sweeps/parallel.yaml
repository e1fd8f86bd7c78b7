# Any grid, several jobs at a time, with the machine's cores divided among them:
#   synvec train -cd sweeps -cn parallel model=gsg,gbow,glove seed=1,2
defaults:
  - train
  - override hydra/launcher: joblib
  - _self_

trainer:
  enable_progress_bar: false
hydra:
  mode: MULTIRUN
  launcher:
    n_jobs: 2
    batch_size: 1
