defaults:
  - base
  - _vectors
  - _self_

words: ??? # such as [drove,happier]
count: 10
min_count: 0 # leave out neighbours that are rarer than this in the corpus
