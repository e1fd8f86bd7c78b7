# Any listed answer counts. The score is over all items, and metrics.macro_accuracy over relations.
# LRCos asks each distinct pair once; the other methods ask every ordered choice of two pairs.
# Li et al. do not say how they averaged, or how they turned questions into pairs.
# A file may have `: section` lines, and a folder's subfolders are groups of relations.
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
