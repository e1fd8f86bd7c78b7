# A Wikipedia XML dump (pages-articles).
defaults: [_running_text, _self_]

_target_: synvec.corpus.readers.wikipedia.WikipediaCorpus
