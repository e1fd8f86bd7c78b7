# The tasks of the word-ordering paper, with UD English EWT in place of the Penn Treebank
defaults:
  - mlp_pos
  - parse
  - google
  - ws353
  - mc
  - rg
  - _self_

google: {unknown: skip}
ws353: {unknown: skip}
mc: {unknown: skip}
rg: {unknown: skip}
