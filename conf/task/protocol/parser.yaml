defaults:
  - _self_

_target_: synvec.tasks.parsing.parser.Parser
data_dir: ${data_dir}
encoding: null
path: null            # your own CoNLL-U or CoNLL-X file, or a folder of train, dev and test files
column: null          # the tags that the parser reads; as in linear_tagger.yaml
sections: null
split: test
gold_tags: true       # false records that a tagger filled in your treebank's tags
hidden: 200
steps: 3000
batch_size: 2000      # configurations
check_every: 200      # steps between scores on the dev set
lr: 0.02
l2: 1.0e-8
dropout: 0.5
weight_range: 0.01    # weights start uniform within this distance of zero
embedding_range: 1.0  # and so do tags, labels and words without a vector
vocabulary: open      # open: any word that has a vector; closed: training words only
seed: ${seed}
