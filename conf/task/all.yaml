# Every task whose data is open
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
