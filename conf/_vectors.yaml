# The keys of every command that reads vectors.
defaults:
  - _postprocess
  - _self_

vectors: ??? # a run or best:TASK, a native or spaCy folder, or a file of word2vec, GloVe or fastText
lenient: false # true replaces invalid bytes in the words of an outside file
encoding: null # of an outside file; null is UTF-8, or what a byte-order mark says
