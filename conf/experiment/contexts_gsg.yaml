# @package _global_
defaults:
  - _contexts_paper
  - override /model: gsg
  - _self_

model:
  negatives: 5
  epochs: 2
