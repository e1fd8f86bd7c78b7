# For example:
#   synvec shift vectors=RUN by=party within=year bins=20 unit=president
defaults:
  - base
  - _question
  - _self_

words: [] # to test; by default, all that have min_count uses in each of two groups
min_count: 20 # the uses that a group needs for its drift and neighbours
permutations: null # the most for one word; null is 999, or more if the number of words needs it
count: 5 # the neighbours to name for each group
top: 20 # the words in the table and the figure (six at most, over many groups); CSV has all
