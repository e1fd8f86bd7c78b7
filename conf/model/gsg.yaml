# @package _global_
# Generalised skip-gram.
model:
  _target_: synvec.models.gsg.GSG
  export: auto # the word table; or word, context, sum
data:
  single_pairs: ${model.independent_negatives}
