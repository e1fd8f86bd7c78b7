# Tagging, chunking and parsing
defaults:
  - pos
  - chunk
  - mlp_pos
  - parse
  - _self_
