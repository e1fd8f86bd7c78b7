# The intents of customers' questions to a bank
defaults:
  - protocol/classification@banking77
  - _self_

banking77:
  name: banking77
  dataset: banking77
  tokenize: true
  standardize: false
  c: 30.0
  solver: lbfgs
  max_iter: 300
