# WON, its fusion and the five baselines of Nishida and Nakayama (2017), with three seeds:
#   synvec train -cd sweeps -cn won_grid corpus=text corpus.path=my.txt trainer=gpu
defaults:
  - train
  - override task: [paper_won]
  - _self_

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      seed: 1,2,3
      experiment: won_sgns,won_glove,won_ssg,won_cwindow,won_lstmlm,won,won_fused
