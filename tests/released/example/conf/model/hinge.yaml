# @package _global_
defaults:
  - override /optimizer: adagrad
  - _self_

model:
  _target_: my_parts.Hinge
  margin: 1.0
optimizer:
  lr: 0.1
