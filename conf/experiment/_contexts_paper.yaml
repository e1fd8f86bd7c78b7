# @package _global_
# The settings that all models of Li et al. (2017) share. The dimension and the subsampling are
# those of the authors' README, since the paper gives neither.
model:
  dim: 500
  subsample: 1.0e-5
  independent_negatives: true
corpus:
  min_count: 5 # a cheap first filter; the paper's own is context.min_pair_count
context:
  min_pair_count: 100
  window: 2
postprocess:
  center: false
unknown: skip # for every task that has this key
