# The MLP tagger on your own copy of the Penn Treebank, split as in the word-ordering paper
defaults:
  - protocol/mlp_tagger@mlp_pos_ptb
  - _self_

mlp_pos_ptb:
  name: mlp_pos_ptb
  dataset: ptb
  sections: {train: [0, 18], dev: [19, 21], test: [22, 24]}
