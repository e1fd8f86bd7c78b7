# @package _global_
# The corpus and the dimension of every model in Nishida and Nakayama (2017).
corpus:
  lowercase: true
  digits: 7
  min_count: 5
  max_words: 300000
  unk: true
  eos: true
model:
  dim: 300
postprocess:
  center: false
unknown: skip # for every task that has this key
