# Li et al. do not give C, the scaling or a rule for unknown words. Here vectors have length one,
# padding is zeros, an unknown word is the mean vector, and the dev split is not trained on.
# Under conlleval's rules a stray I-X opens a span; iob2 is strict.
defaults:
  - _self_

_target_: synvec.tasks.tagging.linear_tagger.LinearTagger
data_dir: ${data_dir}
encoding: null
path: null      # your own file, or a folder of train, dev and test files
column: null    # the tags: upos, xpos, a header's name or a number; null is XPOS, UPOS or the last
sections: null  # for files named by treebank section: {train: [0, 18], dev: ..., test: ...}
split: test     # the split that is scored; use dev while you tune
scoring: null   # accuracy, conlleval or iob2; null is conlleval where the tags mark spans
window: 2       # words on each side
c: 1.0          # scikit-learn's C, for vectors of length one
tol: 1.0e-4
max_iter: 300
