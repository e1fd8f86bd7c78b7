# @package _global_
defaults: [won, _self_]

model:
  _target_: attentive.Attentive
  name: attentive
