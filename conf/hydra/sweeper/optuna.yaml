defaults:
  - sampler: tpe
  - _self_

_target_: hydra_plugins.synvec_optuna.OptunaSweeper
_recursive_: false # a sampler is made for each trial
direction: minimize # or maximize
params: null # for each key a choice(...), range(...), interval(...) or tag(log, interval(...))
n_trials: 20
# The trials that are handed to the launcher at once: one for each GPU of its own, or else two.
n_jobs: ${oc.select:hydra.callbacks.gpus.gpu_count,2}
max_failure_rate: 0.0 # the share of those that may fail without ending the search
storage: null # a database's URL, such as sqlite:///study.db; null keeps the study in memory
study_name: null
custom_search_space: null # a function of the config and the trial that suggests further keys
