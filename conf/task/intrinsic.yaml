# Every similarity and analogy data set
defaults:
  - ws353
  - ws353_sim
  - ws353_rel
  - mc
  - rg
  - men
  - mturk
  - rw
  - simlex
  - google
  - msr
  - bats
  - _self_
