# @package _global_
# Sentences of the corpus itself that training never sees. It serves `train` and `tune`.
task:
  heldout:
    _target_: synvec.tasks.held_out.HeldOut
    name: heldout
    corpus: ${corpus}
    parser: ${parser}
    output_dir: ${output_dir}
    split: all # or one of two fixed halves: dev while you tune, and test at the end
corpus:
  held_out: true
parser: {}
