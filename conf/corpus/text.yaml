# Your own text files.
defaults: [_running_text, _self_]

_target_: synvec.corpus.readers.plain.TextCorpus
