# @package _global_
# Skip-gram with subwords, at fastText's default settings. Its five epochs suit 5M tokens.
defaults: [sgns, _self_]

model:
  name: fasttext
  subwords: true
  noise_exponent: 0.5
  subsample: 1.0e-4
  auto_epochs: 11
context:
  window: 5
optimizer:
  lr: 0.05
postprocess:
  center: false
