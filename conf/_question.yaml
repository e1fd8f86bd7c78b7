# The keys of every question about a corpus.
defaults:
  - _vectors
  - _self_
  - corpus: text # unless you choose one, it is the corpus that the vectors were trained on
  - parser: stanza

where: [] # conditions that the documents must meet, such as [year>=1933]
by: null # a column with two values, which make the groups
groups: [] # or two conditions, such as [year<=1900,year>=1946]
unit: null # the column whose values vary independently, or sentence; null is the document
window: 5 # words on each side of a use
format: table # or csv
out: null # a figure's file, which ends in .pdf, .svg or .png
