defaults: [_steps, _self_]

_target_: synvec.data.sentences.SentenceData
max_length: 50 # longer sentences are left out, and counted
held_out: 2000 # sentences to validate on, and as many again for task=[ordering]
