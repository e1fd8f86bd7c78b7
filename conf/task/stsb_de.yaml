# The STS benchmark, machine-translated into German
defaults:
  - protocol/sentence_pairs@stsb_de
  - _self_

stsb_de:
  name: stsb_de
  dataset: stsb_de
