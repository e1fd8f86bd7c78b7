# @package _global_
# Not a corpus: with half a million tokens, the negative-sampling models need more passes.
model:
  epochs: 30
