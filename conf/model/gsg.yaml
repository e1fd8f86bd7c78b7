# @package _global_
# Generalised skip-gram.
model:
  _target_: synvec.models.gsg.GSG
data:
  single_pairs: ${model.independent_negatives}
