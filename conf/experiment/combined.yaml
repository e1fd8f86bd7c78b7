# @package _global_
# The best vectors for most uses: a pretrained teacher and both recipes. It needs the extra `distill`.
defaults:
  - override /model: combined
