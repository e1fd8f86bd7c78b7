# The dependency parser on UD English EWT, with the word-ordering paper's settings
defaults:
  - protocol/paper_parser@parse_paper
  - _self_

parse_paper:
  name: parse_paper
  dataset: ewt
