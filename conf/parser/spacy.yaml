_target_: synvec.corpus.parsers.spacy_parser.SpacyParser
model: en_core_web_sm # an installed model, or a model's folder
tokenize: false # true lets spaCy split the raw text
max_length: 200 # longer sentences are set aside
shard_words: 100000
batch_words: 5000
workers: 16 # processes at most, and no more than `threads`; each loads the model
device: cpu # auto, cpu, cuda or cuda:N
