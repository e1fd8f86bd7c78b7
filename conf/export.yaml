defaults:
  - base
  - _self_

vectors: ??? # a run directory, a native folder, or a word2vec, GloVe or fastText .vec file
out: ??? # a file name that ends in .gz, .bz2 or .xz is compressed
format: word2vec # word2vec, word2vec_binary, glove; or the folders projector and native
lenient: false # true replaces invalid bytes in the words of an outside file
encoding: null # of an outside file; null is UTF-8, or what a byte-order mark says
