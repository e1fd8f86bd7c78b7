# @package _global_
defaults:
  - _won_paper
  - override /model: ssg
  - _self_

model:
  epochs: 5
  negatives: 5
  subsample: 1.0e-3 # wang2vec's default
context:
  window: 5
