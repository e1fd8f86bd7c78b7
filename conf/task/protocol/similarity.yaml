# Naming `_self_` lets Hydra include a file twice, as `task=[all,ws353]` does.
defaults:
  - _self_

_target_: synvec.tasks.similarity.Similarity
data_dir: ${data_dir}
encoding: null
path: null     # your own file: two words and a rating a row
words: null    # the words' two columns, by name or number from 1; null goes by the header
column: null   # the rating's column, likewise
split: all     # all, or one of two fixed halves: dev while you tune, and test at the end
# A pair with an unknown word is wrong, and has the cosine 0. The papers' presets skip it.
unknown: ${oc.select:unknown,wrong}
