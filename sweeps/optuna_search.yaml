# A search for the settings that tag a dev set best:
#   synvec train -cd sweeps -cn optuna_search corpus=text corpus.path=my.txt
defaults:
  - train
  - override task: [pos]
  - override hydra/sweeper: optuna
  - _self_

task:
  pos:
    split: dev
objective: pos/score

hydra:
  mode: MULTIRUN
  sweeper:
    direction: maximize
    n_trials: 20
    n_jobs: ${oc.select:hydra.callbacks.gpus.gpu_count,1} # one, or one for each GPU
    max_failure_rate: 1.0 # a trial that diverges must not end the search
    sampler:
      seed: 1 # so that a rerun meets the same trials, and finds them done
    params:
      optimizer.lr: tag(log, interval(0.01, 0.1))
      context.window: range(1, 6)
      representation: choice(unbound, bound)
