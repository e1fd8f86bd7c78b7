defaults:
  - contexts
  - _self_

words: ??? # two of them, such as [turing,hamming]
count: 15
