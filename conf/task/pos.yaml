# Part-of-speech tags of UD English EWT; task.pos.column=upos for the universal ones
defaults:
  - protocol/linear_tagger@pos
  - _self_

pos:
  name: pos
  dataset: ewt
