# Parsed text, in CoNLL-U or CoNLL-X. The columns ID, FORM, LEMMA, UPOS, HEAD and DEPREL are used.
# Multiword ranges and empty nodes are skipped. A sentence may have several roots, or no tree.
defaults: [_files, _self_]

_target_: synvec.corpus.readers.conllu.ConlluCorpus
