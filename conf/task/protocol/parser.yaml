# Chen and Manning's arc-standard parser, with settings that were chosen on EWT's dev set. It skips
# non-projective training trees, and keeps the weights with the best UAS on the dev set.
defaults:
  - _self_

_target_: synvec.tasks.parsing.task.Parser
data_dir: ${data_dir}
encoding: null
path: null            # your own CoNLL-U or CoNLL-X file, or a folder of train, dev and test files
column: upos          # the tags that the parser reads: upos, xpos, or null for XPOS if filled in
sections: null
split: test
gold_tags: true       # false records that a tagger filled in your treebank's tags
read_tags: true       # false hides the tags, so that the parser has only the words
fine_tune: true       # false freezes the vectors, and words without one share a row
hidden: 200
steps: 3000
batch_size: 1000      # configurations
check_every: 300      # steps between scores on the dev set
lr: 0.02
l2: 1.0e-8
dropout: 0.4
weight_range: 0.01    # weights start uniform within this distance of zero
embedding_range: 0.5  # and so do tags, labels and words without a vector
vector_scale: 0.3     # the standard deviation to which the vectors are scaled
clip: 0.5             # the greatest length of a gradient; null for any
vocabulary: open      # open: any word that has a vector; closed: training words only
seed: ${seed}
