_target_: optuna.samplers.GridSampler
_partial_: true
