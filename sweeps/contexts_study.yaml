# The twelve combinations and random vectors, untuned, and sized for 3M parsed tokens and two cores:
#   synvec train -cd sweeps -cn contexts_study corpus.path=my.conllu
defaults:
  - parallel
  - override corpus: conllu
  - override task: [paper_contexts]
  - _self_

output_dir: outputs/contexts_study
model:
  dim: 100
  epochs: 15
  export: word # in every combination, so that GloVe's sum of two tables favours none
context:
  window: 2

hydra:
  sweeper:
    params:
      seed: 1,2,3
      context: linear,deps
      representation: unbound,bound
      model: gsg,gbow,glove,random
