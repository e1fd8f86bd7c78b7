# Subjective and objective sentences
defaults:
  - protocol/classification@subj
  - _self_

subj:
  name: subj
  dataset: subj
  encoding: cp1252
