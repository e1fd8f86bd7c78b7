# @package _global_
defaults:
  - _won_paper_recurrent
  - override /model: won
  - _self_

model:
  scorer: bilinear
  feed: argmax
  mask_placed: false
optimizer:
  batch_size: 180
