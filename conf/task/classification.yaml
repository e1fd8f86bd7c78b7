# Your own labelled texts: task.classification.path=texts.csv
defaults:
  - protocol/classification@classification
  - _self_

classification:
  name: classification
  tokenize: true
