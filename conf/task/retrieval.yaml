# Search in your own collection, in BEIR's layout: task.retrieval.path=folder/
defaults:
  - protocol/retrieval@retrieval
  - _self_

retrieval:
  name: retrieval
