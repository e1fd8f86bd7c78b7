# Sentiment of sentences from film reviews
defaults:
  - protocol/classification@mr
  - _self_

mr:
  name: mr
  dataset: mr
  encoding: cp1252
