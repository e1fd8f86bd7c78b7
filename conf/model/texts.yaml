# @package _global_
# Word vectors whose mean stands for a whole text. model.teacher=null trains without a teacher.
defaults:
  - override /data: texts
  - override /optimizer: smorms3
  - _self_

model:
  _target_: synvec.models.texts.TextModel
  name: texts
  dim: 256 # at most the teacher's width
  revision: null # the teacher's commit on the Hub; null is the newest
  auto_epochs: 3
  temperature: 0.15 # divides the cosines by which a sentence finds its passage
  cloze_weight: 1.0 # of that loss, beside the distance from the teacher
optimizer:
  lr: 0.007
  batch_size: 512
corpus:
  _shared_: [document]
  document: line # what is one document in text files; or file. In wrapped text, a paragraph.
  min_count: 1 # a rare word says the most about its text
postprocess:
  center: false # which would undo the rows' lengths, the words' weights in a text
