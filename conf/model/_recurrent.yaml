# @package _global_
defaults:
  - override /data: sentences
  - override /optimizer: smorms3
  - _self_

model:
  auto_epochs: 7
  # The authors' init_std=1 and table_lr=0.001 leave rare words as noise unless sparse is false.
  init_std: 0.01 # of the word table
  sparse: true # false updates, decays and penalizes the whole table at every step
  validate_every: null # steps; null is once an epoch
  patience: null # stop after this many validations without a lower loss
optimizer:
  lr: 0.003
  table_lr: 0.01
  clip_norm: 5
  batch_size: 180
