# JSON Lines: one document a line.
defaults: [_running_text, _self_]

_target_: synvec.corpus.readers.jsonl.JsonlCorpus
field: text  # the key that holds the text; a.b reaches into an object
