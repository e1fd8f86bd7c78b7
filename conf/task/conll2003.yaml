# Named entities of CoNLL-2003, from your own copy
defaults:
  - protocol/linear_tagger@conll2003
  - _self_

conll2003:
  name: conll2003
  dataset: conll2003
