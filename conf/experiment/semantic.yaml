# @package _global_
# For the similarity of words, from your corpus alone.
# To search or match whole texts, use experiment=texts.
defaults:
  - override /model: fasttext
  - _self_

model:
  name: semantic
  max_n: 5
  noise_exponent: 0.75
  subsample: 3.0e-4 # at 1e-4, training is a sixth faster and tagging is worse
  auto_epochs: 22
context:
  window: 10
optimizer:
  lr: 0.025
