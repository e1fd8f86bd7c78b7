# @package _global_
# The Word Ordering Network.
defaults: [_recurrent, _self_]

model:
  _target_: synvec.models.won.WON
  hidden: 64
  auto_epochs: 13
  scorer: bilinear # or additive
  feed: gold # what the decoder reads in training; or argmax
  mask_placed: true # whether training hides the words already placed
  pretrain: null # the overrides of a prerequisite run to fuse with
  fuse_with: ${model.pretrain} # a run or vector file to start from and stay near
  fusion_weight: 1.0
optimizer:
  table_lr: 0.02
