# The dependency parser on UD English EWT, with nothing to go on but the frozen vectors
defaults:
  - protocol/parser@parse_frozen
  - _self_

parse_frozen:
  name: parse_frozen
  dataset: ewt
  fine_tune: false
  read_tags: false
