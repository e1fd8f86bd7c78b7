# The excerpt of English Wikipedia that gensim ships. It needs no download.
defaults: [_words, _self_]

_target_: synvec.corpus.readers.wikipedia.WikiSample
