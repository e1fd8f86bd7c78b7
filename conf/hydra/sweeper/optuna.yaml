# The keys are those of Hydra's Optuna plugin, which needs Optuna 2 and so cannot serve.
# The best trial is written to optimization_results.yaml, in the sweep's folder.
# With sampler.seed, a rerun proposes the same trials, or with a storage goes on with new ones.
defaults:
  - sampler: tpe
  - _self_

_target_: hydra_plugins.synvec_optuna.OptunaSweeper
_recursive_: false # a sampler is made for each trial
direction: minimize # or maximize
# A range includes its end, except with the grid sampler.
params: null # for each key a choice(...), range(...), interval(...) or tag(log, interval(...))
n_trials: 20
# The trials in a batch for the launcher: one for each GPU under hydra/launcher=gpus, or else two.
n_jobs: ${oc.select:hydra.callbacks.gpus.gpu_count,2}
max_failure_rate: 0.0 # the share of a batch that may fail without ending the search
storage: null # a database's URL, such as sqlite:///study.db; null keeps the study in memory
study_name: null
custom_search_space: null # a function of the config and the trial that suggests further keys
