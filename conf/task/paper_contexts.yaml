# The tasks of the context-types paper, with WNUT-17 and WikiGold in place of CoNLL-2003.
# That paper answers every analogy by LRCos.
defaults:
  - ws353_sim
  - ws353_rel
  - rw
  - simlex
  - men
  - mturk
  - google_lrcos
  - msr_lrcos
  - bats
  - pos
  - chunk
  - wnut17
  - wikigold
  - mr
  - cr
  - subj
  - rt2k
  - imdb
  - _self_

ws353_sim: {unknown: skip}
ws353_rel: {unknown: skip}
rw: {unknown: skip}
simlex: {unknown: skip}
men: {unknown: skip}
mturk: {unknown: skip}
google_lrcos: {unknown: skip}
msr_lrcos: {unknown: skip}
bats: {unknown: skip}
