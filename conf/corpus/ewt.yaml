# The training part of UD English EWT: 205K words with gold trees, downloaded on first use.
defaults: [conllu, _self_]

path:
  _target_: synvec.tasks.datasets.download.obtain_file
  dataset: ewt
  name: en_ewt-ud-train.conllu
  data_dir: ${data_dir}
