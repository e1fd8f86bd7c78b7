# WordSim353, the similarity part
defaults:
  - protocol/similarity@ws353_sim
  - _self_

ws353_sim:
  name: ws353_sim
  dataset: ws353_sim
