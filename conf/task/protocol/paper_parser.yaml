# The defaults of Stanford's parser, with the 6,000 steps of the word-ordering paper.
defaults:
  - parser
  - _self_

column: xpos
steps: 6000
batch_size: 10000
check_every: 100
lr: 0.01
l2: 1.0e-8
dropout: 0.5
weight_range: 0.01
embedding_range: 0.01
vector_scale: 1.0
clip: null
vocabulary: closed
