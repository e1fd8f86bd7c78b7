# Your own rated pairs of texts: task.sentence_pairs.path=pairs.csv
defaults:
  - protocol/sentence_pairs@sentence_pairs
  - _self_

sentence_pairs:
  name: sentence_pairs
