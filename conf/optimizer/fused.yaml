# The model's own kernel: SGD one bag at a time, or for GloVe AdaGrad one cell at a time.
_target_: synvec.optim.update_rules.Fused
_shared_: [batch_size, table_lr, clip_norm]
lr: 0.025
schedule: linear # to zero; or constant
batch_size: 500000 # tokens or cells between changes of the learning rate, and between merges of ranks
private_rows: auto # the most frequent words, whose rows each CPU thread trains on its own copy
in_flight: auto # on a GPU, the examples that are trained at once; auto keeps a CPU's scores
