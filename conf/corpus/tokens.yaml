# One sentence a line, as a JSON array of its tokens.
defaults: [_running_text, _self_]

_target_: synvec.corpus.readers.token_lists.TokenLists
