# Google analogies
defaults:
  - protocol/analogy@google
  - _self_

google:
  name: google
  dataset: google
