# Changes to finished vectors. Both together are known as all-but-the-top.
postprocess:
  center: false # true subtracts the mean of the words' vectors
  remove_components: 0 # how many of the top principal components to project out
