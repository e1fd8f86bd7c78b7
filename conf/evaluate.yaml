# For example:
#   synvec evaluate vectors=glove.txt 'task=[men,google]'
defaults:
  - base
  - _vectors
  - _self_
  - task: [ws353, simlex, google]
  - trainer: cpu
  - logger: wandb

shared_with: [] # score only on the words that these runs or files have too
