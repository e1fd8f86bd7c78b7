# For example:
#   synvec train corpus=text corpus.path=my.txt model=gbow 'task=[men,pos]'
#   synvec train -m model=gsg,gbow context.window=2,5 seed=1,2,3
defaults:
  - base
  - _contexts
  - _postprocess
  - _vector_files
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
  - callbacks: []
  - experiment: null

# The keys that every model accepts, so that one grid can set them for all.
# A model ignores those that neither it nor its data takes.
model:
  _shared_: [name, epochs, negatives, independent_negatives, noise_exponent, subsample, x_max,
             hidden, export, pretrain, fallback_optimizer, auto_epochs, subwords, min_n, max_n,
             buckets, init_from, freeze, negative_span, teacher, revision, snippets, teacher_words]
  name: null # in run names and tables; null is the name of the class
  dim: 100 # the width of the vectors
  epochs: auto # sized to the corpus; or a number
  auto_epochs: 20 # what auto gives a corpus of a million tokens
  subwords: false # true makes a word the mean of its own row and its character n-grams' rows
  min_n: 3 # characters in the shortest n-gram
  max_n: 6 # characters in the longest n-gram
  buckets: 2000000 # that n-grams are hashed to; only those in use take memory
  init_from: null # a run, a fastText .bin or a vector file to go on from
  freeze: false # true holds the vectors of its words still
  teacher: sentence-transformers/all-MiniLM-L6-v2 # for texts, distilled and combined; or a folder
  snippets: 2 # of the corpus, at least, in which the teacher reads each word
  teacher_words: 32000 # of its tokens, whose whole words distilled and combined add; 0 for none
  negatives: 5 # noise words for each true one
  independent_negatives: false # true draws them for each pair, not once for a word's bag
  negative_span: 1 # the bags in a row that have the same negatives; more is faster
  noise_exponent: 0.75 # noise words are drawn by their counts to this power
  subsample: 3.0e-4 # words more frequent than this are thinned out; 0 turns it off
  x_max: 10 # the count at which a cell has full weight in GloVe
  hidden: 128 # the width of a hidden layer
  export: auto # a sparse model's word or context table, or their sum; auto suits the model
  fallback_optimizer: sgd # in place of the fused one, on a GPU without Triton

postprocess:
  center: true

callbacks: {} # any of Lightning's or your own: +callbacks.NAME._target_=CLASS
score_every: null # epochs between scores on the tasks' dev parts, logged as val/TASK
checkpoint_seconds: 600 # between checkpoints
memory_gb: 2 # for counting GloVe's co-occurrences, which spill to disk beyond it
shared_with: [] # score only on the words that these runs or files have too
objective: null # the figure that a sweeper gets, such as val/loss
