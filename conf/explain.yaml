# Every key of `synvec contexts` works here too.
# For example:
#   synvec explain corpus=text corpus.path=my.txt 'words=[france,spain]'
defaults:
  - contexts
  - _self_

words: ??? # two of them, such as [turing,hamming]
count: 15 # the contexts to print
