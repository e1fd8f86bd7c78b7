# @package _global_
defaults: [sgns, _self_]

model:
  _target_: margin.Margin
  name: margin
  margin: 1.0
