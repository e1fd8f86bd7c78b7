# @package _global_
defaults:
  - override /data: cooccurrences
  - _self_

model:
  _target_: synvec.models.glove.GloVe
  auto_epochs: 34
  fallback_optimizer: adagrad
  alpha: 0.75
optimizer:
  lr: 0.05
  schedule: constant
postprocess:
  center: false
