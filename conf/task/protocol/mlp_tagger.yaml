# Nishida and Nakayama give the window, the hidden units and the optimizer, SMORMS3. The rest is our
# choice. The test set is scored once, with the weights of the best epoch on the dev set.
defaults:
  - _self_

_target_: synvec.tasks.tagging.mlp_tagger.MLPTagger
data_dir: ${data_dir}
encoding: null
path: null  # this and the next four are as in linear_tagger.yaml
column: null
sections: null
split: test
scoring: null
window: 1
hidden: 300
epochs: 10
batch_size: 256
lr: 0.001
seed: ${seed}
