# @package _global_
# An LSTM language model.
defaults: [_recurrent, _self_]

model:
  _target_: synvec.models.lstmlm.LSTMLM
  softmax: sampled # or full
