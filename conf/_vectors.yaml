# The keys of every command that reads vectors.
defaults:
  - _postprocess
  - _vector_files
  - _self_

vectors: ??? # a run or best:TASK, a native, Hub or spaCy folder, or a file of word2vec, GloVe or fastText
