_target_: synvec.contexts.linear.Linear
