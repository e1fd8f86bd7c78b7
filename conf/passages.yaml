# For example:
#   synvec passages vectors=RUN 'words=[security]' by=party
defaults:
  - base
  - _question
  - _self_

words: ??? # whose uses to print
count: 5 # for each word and group
