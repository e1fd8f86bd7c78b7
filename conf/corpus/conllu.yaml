# Parsed text, in CoNLL-U or CoNLL-X.
defaults: [_files, _self_]

_target_: synvec.corpus.readers.conllu.ConlluCorpus
