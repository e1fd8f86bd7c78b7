defaults:
  - base
  - _vectors
  - _self_
  - optional task: null # whose score is drawn; it need have no config of its own

runs: ["${output_dir}"] # run directories, or folders of them
where: [] # conditions on the runs, as in `synvec runs`
x: ??? # a setting, or tokens, words or seconds
by: null # a setting, or a list of them; each value gets a line
out: ??? # a file that ends in .pdf, .svg or .png

vectors: null # a run or a file, for a map of words in place of a score
words: []
count: 6 # the neighbours of each word on the map
min_count: 0 # that a neighbour has in the corpus
