# @package _global_
# The recommended recipe for meaning: similarity, search and text classification.
defaults:
  - override /model: fasttext
  - _self_

model:
  name: semantic
  epochs: auto
  auto_epochs: 20
postprocess:
  center: true
