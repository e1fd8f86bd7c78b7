# For example:
#   synvec order run=RUN 'text=a is sentence short this'
defaults:
  - base
  - _self_

run: ??? # a finished run of model=won
text: ??? # words with spaces between them
beam: 1 # 1 is greedy
