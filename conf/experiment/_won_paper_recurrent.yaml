# @package _global_
# What the paper leaves open follows the authors' code.
defaults: [_won_paper, _self_]

model:
  hidden: 512
  init_std: 1
  sparse: false
  epochs: 100 # the authors set no limit: validation ends the run
  validate_every: 10000
  patience: 20
data:
  max_length: 50
  held_out: 5000
optimizer:
  lr: 0.001
  table_lr: null
  schedule: constant
  clip_norm: 5
  weight_decay: 4.0e-6
