# Mechanical Turk 287
defaults:
  - protocol/similarity@mturk
  - _self_

mturk:
  name: mturk
  dataset: mturk
