# The keys of every question about a corpus.
defaults:
  - _vectors
  - _self_
  # Unless you choose one, it is the run's corpus, with its corpus.where but never resampled.
  - corpus: text
  - parser: stanza # for lemmas. Repeat any parser.model of the run, since loading it runs its code.

where: [] # conditions that the documents must meet, such as [year>=1933]
by: null # a column whose values make the groups, in sorted order; at most 200
groups: [] # or two conditions or more, such as [year<=1900,1950<=year<1960]
within: null # a column to control for: groups are compared and permuted only inside its values
bins: null # a width, or edges such as [1900,1950,2000], to cut by or within; dates are cut in years
unit: null # the column whose values vary independently, or sentence; null is the document
window: 5 # words on each side of a use
format: table # or csv
out: null # a figure's file, which ends in .pdf, .svg or .png
