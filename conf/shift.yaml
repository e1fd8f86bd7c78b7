defaults:
  - base
  - _question
  - _self_

words: [] # to test; by default, all that have min_count uses in each group
min_count: 20
permutations: 999
count: 5 # the neighbours to name for each group
top: 20 # the words in the table and the figure; CSV has all
