# @package _global_
# The recommended recipe for meaning: similarity, search and text classification.
defaults:
  - override /model: fasttext
  - _self_

model:
  name: semantic
  max_n: 5
  noise_exponent: 0.75
  subsample: 3.0e-4
  auto_epochs: 22
context:
  window: 10
optimizer:
  lr: 0.025
