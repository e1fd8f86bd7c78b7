# The Bigger Analogy Test Set
defaults:
  - protocol/analogy@bats
  - _self_

bats:
  name: bats
  dataset: bats
  method: lrcos
