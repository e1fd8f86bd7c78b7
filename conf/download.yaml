defaults:
  - base
  - task: [all]
  - _self_
