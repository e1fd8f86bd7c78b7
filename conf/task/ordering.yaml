# Word ordering by a trained WON, on the run's held-out sentences.
ordering:
  _target_: synvec.tasks.ordering.WordOrdering
  name: ordering
  path: null # your own sentences, tokenised, one a line
  encoding: null
  beam: 1 # 1 is greedy
