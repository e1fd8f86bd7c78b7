# The MLP tagger on UD English EWT
defaults:
  - protocol/mlp_tagger@mlp_pos
  - _self_

mlp_pos:
  name: mlp_pos
  dataset: ewt
