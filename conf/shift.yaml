# For example:
#   synvec shift vectors=RUN by=party
defaults:
  - base
  - _question
  - _self_

words: [] # to test; by default, all that have min_count uses in each group
min_count: 20 # the uses that a word needs in each group
permutations: 999 # of the units, for each p-value
count: 5 # the neighbours to name for each group
top: 20 # the words in the table and the figure; CSV has all
