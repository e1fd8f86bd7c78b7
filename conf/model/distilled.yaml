# @package _global_
# The corpus's words as the pretrained encoder model.teacher reads them. It needs the extra `distill`.
model:
  _target_: synvec.sources.distilled.Distilled
  revision: null # a commit on the Hub; null is the newest
  dim: 300 # at most
  accelerator: ${trainer.accelerator}
  devices: ${trainer.devices}
postprocess:
  center: false # the rows were centred before they got their lengths
