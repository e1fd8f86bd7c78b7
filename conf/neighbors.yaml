defaults:
  - base
  - _vectors
  - _self_

words: ??? # such as [drove,happier]
count: 10
