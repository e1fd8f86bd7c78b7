# CoNLL-2000 chunking
defaults:
  - protocol/linear_tagger@chunk
  - _self_

chunk:
  name: chunk
  dataset: conll2000
