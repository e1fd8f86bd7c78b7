defaults:
  - base
  - _question
  - _self_

words: ???
count: 5 # for each word and group
