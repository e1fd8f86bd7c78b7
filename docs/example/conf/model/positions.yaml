# @package _global_
defaults: [gbow, _self_]

model:
  _target_: position_weights.PositionWeights
  name: positions
