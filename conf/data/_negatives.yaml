defaults: [_steps, _self_]

_target_: synvec.data.bags.BagData
context: ${context}
min_pair_count: ${context.min_pair_count}
shrink_window: ${context.shrink_window}
negatives: ${model.negatives}
noise_exponent: ${model.noise_exponent}
subsample: ${model.subsample}
single_pairs: false
negative_span: ${model.negative_span}
