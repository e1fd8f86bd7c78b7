# @package _global_
defaults:
  - _contexts_paper
  - override /model: glove
  - _self_

model:
  epochs: 30
  x_max: 100
context:
  weighting: flat
