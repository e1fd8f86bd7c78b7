# The twelve combinations of Li et al. (2017), with three seeds:
#   synvec train -cd sweeps -cn contexts_grid corpus=conllu corpus.path=my.conllu
defaults:
  - train
  - override task: [paper_contexts]
  - _self_

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      seed: 1,2,3
      experiment: contexts_gsg,contexts_gbow,contexts_glove
      context: linear,deps
      representation: unbound,bound
