# For example:
#   synvec neighbors vectors=best:men 'words=[drove,happier]' count=5
defaults:
  - base
  - _vectors
  - _self_

words: ??? # such as [drove,happier]
count: 10 # the neighbours of each word
min_count: 0 # leave out neighbours that are rarer than this in the corpus
