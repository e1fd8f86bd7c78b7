# @package _global_
defaults:
  - override /data: words
  - _self_

model:
  _target_: synvec.models.random.Random
