# Miller and Charles's 30 pairs
defaults:
  - protocol/similarity@mc
  - _self_

mc:
  name: mc
  dataset: mc
