# MEN, natural forms
defaults:
  - protocol/similarity@men
  - _self_

men:
  name: men
  dataset: men
