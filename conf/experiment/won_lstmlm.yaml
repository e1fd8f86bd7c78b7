# @package _global_
defaults:
  - _won_paper_recurrent
  - override /model: lstmlm
  - _self_

model:
  softmax: full
optimizer:
  batch_size: 100
