# WordSim353, the relatedness part
defaults:
  - protocol/similarity@ws353_rel
  - _self_

ws353_rel:
  name: ws353_rel
  dataset: ws353_rel
