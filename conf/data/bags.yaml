defaults: [_negatives, _self_]

representation: ${representation}
