# For example:
#   synvec combine 'vectors=[best:men,glove.txt]' 'weights=[1,0.5]'
defaults:
  - base
  - _postprocess
  - _vector_files
  - _self_
  - task: [ws353, simlex, google]
  - trainer: cpu
  - logger: wandb

vectors: ??? # runs, best:TASK or files, such as [RUN,glove.txt]
weights: null # one for each; null weighs them equally
dim: 300 # at most
by_frequency: true # a common word gets a short row, and so weighs little in a text
postprocess: # as for model=combined, which makes the same run
  center: false # the rows were centred before they got their lengths
  subwords: true
shared_with: [] # score only on the words that these runs or files have too
objective: null # the figure that a sweeper gets, such as men/score
