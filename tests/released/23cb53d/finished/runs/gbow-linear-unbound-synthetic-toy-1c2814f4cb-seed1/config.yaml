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
  window: 5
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
  name: null
  dim: 8
  epochs: 2
  auto_epochs: 20
  subwords: true
  min_n: 3
  max_n: 6
  buckets: 50
  init_from: null
  teacher: sentence-transformers/all-MiniLM-L6-v2
  snippets: 2
  freeze: false
  negatives: 5
  independent_negatives: false
  negative_span: 1
  noise_exponent: 0.75
  subsample: 0.0001
  x_max: 10
  hidden: 8
  export: auto
  fallback_optimizer: sgd
  _target_: synvec.models.gbow.GBOW
  pooling: word2vec
callbacks: {}
score_every: null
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
  epochs: 2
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
    name: null
    window: 5
    close_gaps: false
    shrink_window: false
    weighting: flat
    min_pair_count: 0
    _target_: synvec.contexts.linear.Linear
  min_pair_count: 0
  shrink_window: false
  negatives: 5
  noise_exponent: 0.75
  subsample: 0.0001
  single_pairs: false
  negative_span: 1
  representation:
    _target_: synvec.contexts.representations.Unbound
optimizer:
  _target_: synvec.optim.update_rules.Fused
  _shared_:
  - batch_size
  - table_lr
  - clip_norm
  lr: 0.05
  schedule: linear
  batch_size: 500000
  private_rows: auto
  in_flight: auto
trainer:
  accelerator: cpu
  devices: 1
  num_nodes: 1
  precision: 32-true
  enable_progress_bar: false
logger:
  _target_: synvec.runs.history.History
