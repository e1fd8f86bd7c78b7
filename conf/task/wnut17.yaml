# Named entities of WNUT-17
defaults:
  - protocol/linear_tagger@wnut17
  - _self_

wnut17:
  name: wnut17
  dataset: wnut17
