# @package _global_
# The corpus's vocabulary through the pretrained encoder model.teacher. It needs synvec[distill].
model:
  _target_: synvec.sources.distilled.Distilled
  revision: null # a commit on the Hub; null is the newest
  dim: 300 # at most
  accelerator: ${trainer.accelerator}
