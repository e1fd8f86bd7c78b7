# For example:
#   synvec download 'task=[men,pos]'
defaults:
  - base
  - task: [all]
  - _self_
