# @package _global_
# Skip-gram as word2vec has it: closed gaps, a shrinking window, and the input vectors.
defaults:
  - gsg
  - override /data: unbound_bags
  - _self_

model:
  name: sgns
  export: context
context:
  close_gaps: true
  shrink_window: true
