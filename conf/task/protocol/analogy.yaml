defaults:
  - _self_

_target_: synvec.tasks.analogy.task.Analogy
data_dir: ${data_dir}
encoding: null
path: null         # your own file or folder: four words a row, or a word and its answers
split: all         # all, or one of two fixed halves: dev while you tune, and test at the end
method: 3cosadd    # 3cosadd, 3cosmul or lrcos
max_words: 300000  # only the first so many words are asked about and searched; null for all
seed: ${seed}      # for LRCos's random negatives
# An item with an unknown word is wrong. The papers' presets skip it.
unknown: ${oc.select:unknown,wrong}
