# @package _global_
# What all twelve cells of Li et al. (2017) share. The width and the subsampling are those of
# the authors' README, since the paper gives neither.
model:
  dim: 500
  subsample: 1.0e-5
  independent_negatives: true
corpus:
  min_count: 5 # a cheap first cut; the paper's own is the next one
context:
  min_pair_count: 100
  window: 2
postprocess:
  center: false
