# WON, its fusion, its baselines and random vectors, sized for 20M tokens and two cores, with
# no tuning:
#   synvec train -cd sweeps -cn won_study corpus.path=my.txt
defaults:
  - parallel
  - override corpus: text
  - override task: [paper_won]
  - _self_

output_dir: outputs/won_study
corpus:
  tokenizer: whitespace
  min_count: 10
model:
  dim: 100
  hidden: 64
context:
  window: 5
  close_gaps: true
  weighting: harmonic

hydra:
  sweeper:
    params:
      seed: 1,2
      model: sgns,lstmlm,won_fused,won,glove,ssg,cwindow,random
