# SimLex-999
defaults:
  - protocol/similarity@simlex
  - _self_

simlex:
  name: simlex
  dataset: simlex
