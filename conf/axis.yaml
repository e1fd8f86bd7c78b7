defaults:
  - base
  - _question
  - _self_

poles: ??? # pairs of words, such as [he:she,man:woman]
words: ???
