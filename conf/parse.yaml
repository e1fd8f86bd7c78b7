defaults:
  - base
  - corpus: wiki_sample
  - parser: stanza
  - _self_

out: ??? # the folder of shards, for corpus=conllu

# To share the work among the jobs of a multirun: -m parts=8 'part=range(8)'
part: 0
parts: 1
