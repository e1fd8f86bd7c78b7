defaults: [_steps, _self_]

_target_: synvec.data.cooccurrences.CooccurrenceData
context: ${context}
representation: ${representation}
min_pair_count: ${context.min_pair_count}
weighting: ${context.weighting}
memory_gb: ${memory_gb}
