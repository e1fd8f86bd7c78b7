# @package _global_
# The structured skip-gram of Ling et al.: the continuous window, one pair at a time.
defaults: [cwindow, _self_]

model:
  name: ssg
data:
  single_pairs: true
optimizer:
  lr: 0.025
postprocess:
  center: true
