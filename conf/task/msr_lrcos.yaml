# MSR analogies by LRCos, as in the context-types paper
defaults:
  - protocol/analogy@msr_lrcos
  - _self_

msr_lrcos:
  name: msr_lrcos
  dataset: msr
  method: lrcos
