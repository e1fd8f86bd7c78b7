# MSR syntactic analogies
defaults:
  - protocol/analogy@msr
  - _self_

msr:
  name: msr
  dataset: msr
