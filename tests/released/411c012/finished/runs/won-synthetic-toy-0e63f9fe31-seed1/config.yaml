output_dir: finished
data_dir: data
seed: 1
threads: 1
context:
  _shared_:
  - name
  - window
  - close_gaps
  - shrink_window
  - weighting
  - min_pair_count
  name: null
  window: 5
  close_gaps: false
  shrink_window: false
  weighting: flat
  min_pair_count: 0
  _target_: synvec.contexts.linear.Linear
model:
  _shared_:
  - name
  - epochs
  - negatives
  - independent_negatives
  - noise_exponent
  - subsample
  - x_max
  - hidden
  - export
  - pretrain
  - fallback_optimizer
  name: null
  dim: 8
  epochs: 2
  negatives: 5
  independent_negatives: false
  noise_exponent: 0.75
  subsample: 0.0001
  x_max: 10
  hidden: 8
  export: auto
  pretrain: null
  fallback_optimizer: sgd
  init_std: 0.01
  sparse: true
  validate_every: null
  patience: null
  _target_: synvec.models.won.WON
  scorer: bilinear
  feed: gold
  mask_placed: true
  fuse_with: null
  fusion_weight: 1.0
checkpoint_seconds: 600
memory_gb: 2
shared_with: []
objective: null
corpus:
  min_count: 2
  max_words: null
  lowercase: true
  digits: null
  unk: false
  eos: false
  max_sentences: null
  skip_malformed: false
  _target_: synvec.corpus.toy.ToyCorpus
  size: 2000
  seed: 0
parser:
  _target_: synvec.corpus.parsing.stanza_parser.StanzaParser
  language: en
  package: default
  model_dir: null
  download: true
  tokenize: false
  max_length: 200
  shard_words: 100000
  batch_words: 5000
  workers: 4
  device: auto
representation:
  _target_: synvec.contexts.representations.Unbound
data:
  epochs: 2
  batch_size: 24
  seed: 1
  _target_: synvec.data.sentences.SentenceData
  max_length: 50
  held_out: 2000
optimizer:
  _target_: synvec.optim.recipes.Autograd
  _shared_:
  - batch_size
  algorithm:
    _partial_: true
    _target_: synvec.optim.smorms3.SMORMS3
  lr: 0.003
  table_lr: 0.02
  schedule: linear
  clip_norm: 5
  weight_decay: 0
  batch_size: 24
task:
  ordering:
    _target_: synvec.tasks.ordering.WordOrdering
    name: ordering
    path: null
    encoding: null
    beam: 1
trainer:
  accelerator: cpu
  devices: 1
  num_nodes: 1
  precision: 32-true
  enable_progress_bar: false
logger:
  _target_: synvec.runs.history.History
