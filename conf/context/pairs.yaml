# corpus.path holds word-context pairs, not running text.
_target_: synvec.contexts.pairs.Pairs
