# Changes to finished vectors. The first two together are known as all-but-the-top.
postprocess:
  center: false # true subtracts the mean of the words' vectors
  remove_components: 0 # how many of the top principal components to project out
  subwords: false # true fits n-grams to vectors that have none, so unknown words get vectors
