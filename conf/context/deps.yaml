_target_: synvec.contexts.dependency.Dependency
name: deps
collapse_prepositions: true
