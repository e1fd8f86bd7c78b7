# The texts may be one table; a train table with a dev or test table; one file for each class, with
# a text a line; or one folder for each class, with a text a file. Without a dev split, a fifth of
# each class's training texts is the dev split.
defaults:
  - _self_

_target_: synvec.tasks.classification.Classification
data_dir: ${data_dir}
encoding: null
path: null       # your own table of labels and texts, or a folder or archive of classes
text: null       # the texts' column, by name or number from 1; null goes by the header
label: null      # the labels' column, likewise
quoted: null     # whether quotation marks enclose the table's cells, as in corpus.quoted
split: all       # all, or one of two fixed parts: dev while you tune, and test at the end
tokenize: false  # true splits punctuation and clitics off; false splits at spaces only
language: null   # whose rules tokenise the texts, such as de; null takes the vectors' language
folds: 10        # where the data has no train and test split of its own
# Each text's vector is scaled to length one. Standardising each dimension as well, on the training
# part, keeps the penalty from depending on how alike the texts' vectors are.
standardize: true
c: 1.0           # scikit-learn's C
solver: newton-cg # or lbfgs, which is quicker with many classes
max_iter: 100
seed: ${seed}
