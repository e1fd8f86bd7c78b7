# Named entities of WikiGold
defaults:
  - protocol/linear_tagger@wikigold
  - _self_

wikigold:
  name: wikigold
  dataset: wikigold
