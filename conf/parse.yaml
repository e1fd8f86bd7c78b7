# The folder gets numbered shards of CoNLL-U, and in details/ the sentences that were too long.
# For example:
#   synvec parse corpus=text corpus.path=my.txt out=parsed
defaults:
  - base
  - corpus: wiki_sample
  - parser: stanza
  - _self_

out: ??? # the folder of shards, for corpus=conllu
parts: 1 # the jobs that share the work, as in -m parts=8 'part=range(8)'
part: 0 # which of them this job is
