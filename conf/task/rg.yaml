# Rubenstein and Goodenough's 65 pairs
defaults:
  - protocol/similarity@rg
  - _self_

rg:
  name: rg
  dataset: rg
