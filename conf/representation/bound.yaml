_target_: synvec.contexts.representations.Bound
