# The paper's parser on your own copy of the Penn Treebank, converted to dependencies
defaults:
  - protocol/paper_parser@parse_ptb
  - _self_

parse_ptb:
  name: parse_ptb
  dataset: ptb_deps
  sections: {train: [2, 21], dev: [22, 22], test: [23, 23]}
