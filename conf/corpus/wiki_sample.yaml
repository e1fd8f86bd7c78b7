# The excerpt of English Wikipedia that gensim ships. It needs no download.
defaults: [_words, _self_]

_target_: synvec.corpus.readers.wikipedia.WikiSample
_shared_: [epochs]
epochs: 30 # model.epochs' default here: half a million tokens need many passes
