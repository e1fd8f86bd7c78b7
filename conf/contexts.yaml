# For example:
#   synvec contexts corpus=conllu corpus.path=my.conllu context=deps
defaults:
  - base
  - _contexts
  - _self_
  - corpus: wiki_sample
  - parser: stanza
  - context: linear
  - representation: unbound
