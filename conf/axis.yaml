# For example:
#   synvec axis vectors=RUN 'poles=[he:she,man:woman]' 'words=[nurse,pilot]' by=party
defaults:
  - base
  - _question
  - _self_

poles: ??? # pairs of words, such as [he:she,man:woman]
words: ??? # to place between the poles
permutations: null # the most for one word; null is 999, or more if the number of words needs it
