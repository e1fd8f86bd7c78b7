# A query with no relevant document scores 0, as in trec_eval. A document with no known word is
# never retrieved, and metrics.document_coverage is the share of the others.
defaults:
  - _self_

_target_: synvec.tasks.retrieval.Retrieval
encoding: null
path: null      # a folder with corpus.jsonl, queries.jsonl, and qrels/test.tsv, dev.tsv or train.tsv
split: all      # all, or dev while you tune and test at the end; a single qrels file is halved for these
language: null  # whose rules tokenise the texts, such as de; null takes the vectors' language
