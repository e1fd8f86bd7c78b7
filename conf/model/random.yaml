# @package _global_
model:
  _target_: synvec.sources.random.Random
  seed: ${seed}
postprocess:
  center: false
