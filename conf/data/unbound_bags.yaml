# For models that are defined on plain words, whatever `representation` says.
defaults: [_negatives, _self_]

representation:
  _target_: synvec.contexts.representations.Unbound
