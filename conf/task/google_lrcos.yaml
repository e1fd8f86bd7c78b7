# Google analogies by LRCos, as in the context-types paper
defaults:
  - protocol/analogy@google_lrcos
  - _self_

google_lrcos:
  name: google_lrcos
  dataset: google
  method: lrcos
