# Only history.csv, which every run has.
_target_: synvec.runs.history.History
