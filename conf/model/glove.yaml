# @package _global_
defaults:
  - override /data: cooccurrences
  - _self_

model:
  _target_: synvec.models.glove.GloVe
  epochs: 15
  fallback_optimizer: adagrad
  alpha: 0.75
optimizer:
  lr: 0.05
  schedule: constant
