# For example:
#   synvec export vectors=best:men format=glove out=vectors.txt
defaults:
  - base
  - _vectors
  - _self_

out: ??? # a file name that ends in .gz, .bz2, .xz or .zst is compressed
format: word2vec # word2vec, word2vec_binary, glove, fasttext; or the folders hub, projector, spacy and native
dtype: float32 # for format=hub: float16 halves the size, and int8 quarters it
