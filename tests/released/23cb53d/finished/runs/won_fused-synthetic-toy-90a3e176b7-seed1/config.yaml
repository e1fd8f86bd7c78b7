output_dir: finished
data_dir: data
import_path: []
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
  window: 10
  close_gaps: false
  shrink_window: false
  weighting: flat
  min_pair_count: 0
  _target_: synvec.contexts.linear.Linear
postprocess:
  center: false
  remove_components: 0
  subwords: false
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
  - auto_epochs
  - subwords
  - min_n
  - max_n
  - buckets
  - init_from
  - freeze
  - negative_span
  - teacher
  - snippets
  name: won_fused
  dim: 8
  epochs: 1
  auto_epochs: 13
  subwords: false
  min_n: 3
  max_n: 6
  buckets: 2000000
  init_from: null
  teacher: sentence-transformers/all-MiniLM-L6-v2
  snippets: 2
  freeze: false
  negatives: 5
  independent_negatives: false
  negative_span: 1
  noise_exponent: 0.75
  subsample: 0.0003
  x_max: 10
  hidden: 8
  export: auto
  fallback_optimizer: sgd
  init_std: 1
  sparse: false
  validate_every: 10000
  patience: 20
  _target_: synvec.models.won.WON
  scorer: bilinear
  feed: argmax
  mask_placed: false
  pretrain:
  - experiment=won_sgns
  fuse_with: /recorded/finished/runs/sgns-linear-unbound-synthetic-toy-a8cfa50402-seed1
  fusion_weight: 1.0
callbacks: {}
score_every: null
checkpoint_seconds: 600
memory_gb: 2
shared_with: []
objective: null
corpus:
  min_count: 5
  max_words: 300000
  lowercase: true
  digits: 7
  unk: true
  eos: true
  max_sentences: null
  max_tokens: null
  skip_malformed: false
  where: []
  resample: false
  resample_seed: 1
  held_out: false
  phrases: null
  phrase_threshold: 10
  form: word
  _target_: synvec.corpus.readers.toy.ToyCorpus
  size: 2000
  seed: 0
parser:
  _target_: synvec.corpus.parsers.stanza_parser.StanzaParser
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
  epochs: 1
  batch_size: 180
  seed: 1
  _target_: synvec.data.sentences.SentenceData
  max_length: 50
  held_out: 5000
optimizer:
  _target_: synvec.optim.update_rules.Autograd
  _shared_:
  - batch_size
  algorithm:
    _partial_: true
    _target_: synvec.optim.smorms3.SMORMS3
  lr: 0.001
  table_lr: null
  schedule: constant
  clip_norm: 5
  weight_decay: 4.0e-06
  batch_size: 180
trainer:
  accelerator: cpu
  devices: 1
  num_nodes: 1
  precision: 32-true
  enable_progress_bar: false
logger:
  _target_: synvec.runs.history.History
