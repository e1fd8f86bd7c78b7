defaults:
  - base
  - _contexts
  - _self_
  - corpus: wiki_sample
  - parser: stanza
  - context: linear
  - representation: unbound
  - data: bags
  - optimizer: fused
  - model: gsg # after the groups above, for which it sets its own defaults
  - task: [ws353, simlex, google]
  - trainer: cpu
  - logger: wandb
  - experiment: null

# The keys that every model accepts, so that one grid can set them for all.
# A model ignores those that neither it nor its data takes.
model:
  _shared_: [name, epochs, negatives, independent_negatives, noise_exponent, subsample, x_max,
             hidden, export, pretrain, fallback_optimizer]
  name: null
  dim: 100
  epochs: ${oc.select:corpus.epochs,5}
  negatives: 5
  independent_negatives: false # true draws them for each pair, not once for a word's bag
  noise_exponent: 0.75
  subsample: 1.0e-4 # 0 turns it off
  x_max: 10
  hidden: 128
  export: auto # a sparse model's word or context table, or their sum; auto suits the model
  pretrain: null # the overrides of a job to run first and to fuse with
  fallback_optimizer: sgd # in place of the fused one, on a GPU without Triton

checkpoint_seconds: 600
memory_gb: 2 # for counting GloVe's co-occurrences, which spill to disk beyond it
shared_with: [] # score only on the words that these runs or files have too
objective: null # the figure that a sweeper gets, such as val/loss
