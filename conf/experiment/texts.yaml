# @package _global_
# The recipe for searching, matching and classifying texts. Its teacher needs the extra `distill`.
defaults:
  - override /model: texts
  - override /task: [] # the default tasks score single English words
