_target_: synvec.corpus.parsers.stanza_parser.StanzaParser
language: en
package: default # or another of the language's packages, such as default_fast
model_dir: null # null is stanza's own folder, or $STANZA_RESOURCES_DIR
download: true # fetch models that are missing
tokenize: false # true lets stanza split the raw text, into the words of its treebank
max_length: 200 # longer sentences are set aside
shard_words: 100000
batch_words: 5000
workers: 4 # processes at most, and no more than `threads`; each loads the models
device: auto # auto, cpu, cuda or cuda:N
