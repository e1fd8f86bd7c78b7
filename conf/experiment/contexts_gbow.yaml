# @package _global_
defaults:
  - _contexts_paper
  - override /model: gbow
  - _self_

model:
  negatives: 2
  epochs: 5
  pooling: sum
optimizer:
  lr: 0.025
