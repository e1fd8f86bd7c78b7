# @package _global_
# For word similarity and tagging: a pretrained teacher and both recipes. It needs the extra `distill`.
# To search or match whole texts, use experiment=texts.
defaults:
  - override /model: combined
