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
  name: deps
  window: 5
  close_gaps: false
  shrink_window: false
  weighting: flat
  min_pair_count: 0
  _target_: synvec.contexts.dependency.Dependency
  collapse_prepositions: true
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
  dim: 4
  epochs: 1
  negatives: 5
  independent_negatives: false
  noise_exponent: 0.75
  subsample: 0.0001
  x_max: 10
  hidden: 128
  export: auto
  pretrain: null
  fallback_optimizer: sgd
  _target_: synvec.models.gsg.GSG
checkpoint_seconds: 600
memory_gb: 2
shared_with: []
objective: null
corpus:
  min_count: 1
  max_words: null
  lowercase: true
  digits: null
  unk: false
  eos: false
  max_sentences: null
  skip_malformed: false
  path: inputs/prose.txt
  encoding: null
  tokenizer: prose
  language: en
  _target_: synvec.corpus.plain.TextCorpus
parser:
  _target_: synvec.corpus.parsing.spacy_parser.SpacyParser
  model: tiny_parser
  tokenize: false
  max_length: 200
  shard_words: 100000
  batch_words: 5000
  workers: 16
  device: cpu
representation:
  _target_: synvec.contexts.representations.Unbound
data:
  epochs: 1
  batch_size: 500000
  seed: 1
  _target_: synvec.data.bags.BagData
  context:
    _shared_:
    - name
    - window
    - close_gaps
    - shrink_window
    - weighting
    - min_pair_count
    name: deps
    window: 5
    close_gaps: false
    shrink_window: false
    weighting: flat
    min_pair_count: 0
    _target_: synvec.contexts.dependency.Dependency
    collapse_prepositions: true
  min_pair_count: 0
  shrink_window: false
  negatives: 5
  noise_exponent: 0.75
  subsample: 0.0001
  single_pairs: false
  representation:
    _target_: synvec.contexts.representations.Unbound
optimizer:
  _target_: synvec.optim.recipes.Fused
  _shared_:
  - batch_size
  - table_lr
  - clip_norm
  lr: 0.025
  schedule: linear
  batch_size: 500000
  in_flight: 1024
  merge: agreement
trainer:
  accelerator: cpu
  devices: 1
  num_nodes: 1
  precision: 32-true
  enable_progress_bar: false
logger:
  _target_: synvec.runs.history.History
