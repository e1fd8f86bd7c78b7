# Sentiment of IMDB reviews
defaults:
  - protocol/classification@imdb
  - _self_

imdb:
  name: imdb
  dataset: imdb
  tokenize: true
