# @package _global_
# Positive pointwise mutual information of any contexts, factorised.
defaults:
  - override /data: cooccurrences
  - _self_

model:
  _target_: synvec.models.svd.SVD
  smoothing: 0.75 # the power to which the contexts' counts are raised
  shift: 1 # log(shift) is taken off each PMI
  power: 0.5 # of the singular values, by which the vectors are scaled
data: # it takes no steps
  epochs: 1
  batch_size: 1
