defaults:
  - _self_

_target_: synvec.tasks.sentence_pairs.SentencePairs
data_dir: ${data_dir}
encoding: null
path: null      # your own table of two texts and a rating, or a folder with one for each split
texts: null     # the texts' two columns, by name or number from 1; null goes by the header
column: null    # the rating's column, likewise
split: all      # all, or dev while you tune and test at the end; a single table is halved for these
language: null  # whose rules tokenise the texts, such as de; null takes the vectors' language
