# Optuna's TPE has taken the place of its multi-objective TPE.
defaults: [tpe, _self_]
