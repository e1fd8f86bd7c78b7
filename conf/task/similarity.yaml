# Your own rated pairs: task.similarity.path=pairs.tsv
defaults:
  - protocol/similarity@similarity
  - _self_

similarity:
  name: similarity
