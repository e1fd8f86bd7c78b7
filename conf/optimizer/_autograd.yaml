_target_: synvec.optim.update_rules.Autograd
_shared_: [batch_size]
algorithm:
  _partial_: true
lr: 0.025
table_lr: null # the word table's own rate; null is lr
schedule: linear # to zero; or constant
clip_norm: null
weight_decay: 0
batch_size: 128 # tokens, cells or sentences: whichever the model trains on
