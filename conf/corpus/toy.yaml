# A synthetic treebank from a small grammar, for tests and trials.
defaults: [_words, _self_]

_target_: synvec.corpus.readers.toy.ToyCorpus
size: 30000  # tokens
seed: 0
