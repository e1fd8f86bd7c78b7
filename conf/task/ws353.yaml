# WordSim353
defaults:
  - protocol/similarity@ws353
  - _self_

ws353:
  name: ws353
  dataset: ws353
