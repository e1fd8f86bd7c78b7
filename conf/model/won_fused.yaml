# @package _global_
# SGNS on the same corpus, and then WON fused with it.
defaults: [won, _self_]

model:
  name: won_fused
  pretrain: [model=sgns]
