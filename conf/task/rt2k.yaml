# Sentiment of whole film reviews
defaults:
  - protocol/classification@rt2k
  - _self_

rt2k:
  name: rt2k
  dataset: rt2k
