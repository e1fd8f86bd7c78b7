# Similarity of sentences: the STS benchmark
defaults:
  - protocol/sentence_pairs@stsb
  - _self_

stsb:
  name: stsb
  dataset: stsb
