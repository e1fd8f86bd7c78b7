# The keys that every context type accepts, so that one grid can set them for all.
# A type ignores those that it does not take.
context:
  _shared_: [name, window, close_gaps, shrink_window, weighting, min_pair_count]
  name: null # in run names and tables; null is the name of the class
  window: 10 # words on each side
  close_gaps: false # true drops rare and subsampled words before windows are taken
  shrink_window: false # true narrows each window at random, as word2vec does
  weighting: flat # of GloVe's counts; harmonic is 1/distance
  min_pair_count: 0 # ignore words and contexts that occur in fewer pairs
