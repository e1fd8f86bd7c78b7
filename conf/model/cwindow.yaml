# @package _global_
# The continuous window of Ling et al.
defaults:
  - override /data: unbound_bags
  - _self_

model:
  _target_: synvec.models.cwindow.CWindow
context:
  window: 2
  close_gaps: true
optimizer:
  lr: 0.05
postprocess:
  center: false
