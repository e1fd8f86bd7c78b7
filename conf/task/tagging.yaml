# Your own tagged sentences: task.tagging.path=FILE_OR_FOLDER
defaults:
  - protocol/linear_tagger@tagging
  - _self_

tagging:
  name: tagging
