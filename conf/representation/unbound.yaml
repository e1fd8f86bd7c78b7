_target_: synvec.contexts.representations.Unbound
