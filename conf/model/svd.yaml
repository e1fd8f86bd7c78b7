# @package _global_
# Positive pointwise mutual information of any contexts, factorised.
model:
  _target_: synvec.sources.svd.SVD
  smoothing: 0.75 # the power to which the contexts' counts are raised
  shift: 1 # log(shift) is taken off each PMI
  power: 0.5 # of the singular values, by which the vectors are scaled
  context: ${context}
  representation: ${representation}
  min_pair_count: ${context.min_pair_count}
  weighting: ${context.weighting}
  memory_gb: ${memory_gb}
  seed: ${seed}
