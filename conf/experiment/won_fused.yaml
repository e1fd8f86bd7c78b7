# @package _global_
defaults: [won, _self_]

model:
  name: won_fused
  pretrain: [experiment=won_sgns]
  fusion_weight: 1.0
