# @package _global_
# Skip-gram with subwords, at fastText's default settings.
defaults: [sgns, _self_]

model:
  name: fasttext
  subwords: true
  noise_exponent: 0.5
  subsample: 1.0e-4
  auto_epochs: 11 # which gives fastText's five epochs on 5M tokens
context:
  window: 5
optimizer:
  lr: 0.05
postprocess:
  center: false
