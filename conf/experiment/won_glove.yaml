# @package _global_
defaults:
  - _won_paper
  - override /model: glove
  - _self_

model:
  epochs: 15
  x_max: 100
context:
  window: 15
  weighting: harmonic
  close_gaps: true
