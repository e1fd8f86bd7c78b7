# @package _global_
# Generalised bag-of-words.
model:
  _target_: synvec.models.gbow.GBOW
  pooling: word2vec # the mean, with the sum's gradient; or mean, sum
  export: auto # the word table; or word, context, sum
optimizer:
  lr: 0.05
