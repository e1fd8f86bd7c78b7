_target_: optuna.samplers.TPESampler
seed: null
n_startup_trials: 10
n_ei_candidates: 24
multivariate: false
# Optuna has deprecated these; null leaves them to it.
consider_prior: null
prior_weight: null
consider_magic_clip: null
consider_endpoints: null
warn_independent_sampling: null
