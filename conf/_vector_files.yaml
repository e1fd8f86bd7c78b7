# How a file of word2vec, GloVe or fastText is read, whichever key names it.
encoding: null # of vector files; null is UTF-8, or what a byte-order mark says
lenient: false # true replaces invalid bytes in their words
