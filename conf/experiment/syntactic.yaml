# @package _global_
# The recommended recipe for tagging and parsing.
defaults:
  - override /model: ssg
  - _self_

model:
  name: syntactic
  subwords: true
  min_n: 2
  max_n: 5
  subsample: 1.0e-3
  negative_span: 16 # about four tokens' pairs, whose negatives then stay in the cache
  auto_epochs: 20
optimizer:
  lr: 0.05
postprocess:
  center: false
