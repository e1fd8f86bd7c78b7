# The dependency parser on UD English EWT, sized for a few minutes on a laptop
defaults:
  - protocol/parser@parse
  - _self_

parse:
  name: parse
  dataset: ewt
