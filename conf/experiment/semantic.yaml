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
  auto_epochs: 22
context:
  window: 10
optimizer:
  lr: 0.025
