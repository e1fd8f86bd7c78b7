# Stanford Rare Words
defaults:
  - protocol/similarity@rw
  - _self_

rw:
  name: rw
  dataset: rw
