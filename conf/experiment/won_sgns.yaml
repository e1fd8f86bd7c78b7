# @package _global_
defaults:
  - _won_paper
  - override /model: sgns
  - _self_

model:
  epochs: 5
  negatives: 5
  independent_negatives: true
  subsample: 1.0e-3 # gensim's default
context:
  window: 5
