defaults:
  - base
  - _contexts
  - _self_
  - corpus: wiki_sample
  - parser: stanza
  - context: linear
  - representation: unbound
