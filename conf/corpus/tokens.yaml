# One sentence a line, as a JSON array of its tokens. A line may also be a document with metadata,
# as in {"text": ["a", "b"], "year": 1950}.
defaults: [_running_text, _self_]

_target_: synvec.corpus.readers.token_lists.TokenLists
