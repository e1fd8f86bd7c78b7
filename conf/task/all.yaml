# The tasks of the suites intrinsic, syntax, paper_contexts and paper_won
defaults:
  - intrinsic
  - google_lrcos
  - msr_lrcos
  - syntax
  - wnut17
  - wikigold
  - mr
  - cr
  - subj
  - rt2k
  - imdb
  - _self_
