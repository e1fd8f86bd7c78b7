# Sentiment of sentences from customer reviews
defaults:
  - protocol/classification@cr
  - _self_

cr:
  name: cr
  dataset: cr
