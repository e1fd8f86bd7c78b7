# @package _global_
# Generalised bag-of-words.
model:
  _target_: synvec.models.gbow.GBOW
  pooling: word2vec # the mean with the sum's gradient; or mean, or sum
optimizer:
  lr: 0.05
