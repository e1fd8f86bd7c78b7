# @package _global_
# Skip-gram with subwords, at fastText's default settings.
defaults: [sgns, _self_]

model:
  name: fasttext
  subwords: true
  noise_exponent: 0.5
optimizer:
  lr: 0.05
