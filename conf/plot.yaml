# For example:
#   synvec plot 'task=[men,pos]' x=model.dim by=model out=dim.pdf
#   synvec plot y=val/men x=epoch by=model out=curves.pdf
defaults:
  - base
  - _vectors
  - _self_
  - optional task: null # each task's score gets a panel; it need have no config of its own

runs: ["${output_dir}"] # run directories, or folders of them
where: [] # conditions on the runs, as in `synvec runs`
x: ??? # a setting, or tokens, words or seconds; with y, epoch or seconds
y: null # a logged metric such as val/men, or a list of them, in place of task
by: null # a setting, or a list of them; each value gets a line
out: ??? # a file that ends in .pdf, .svg or .png

vectors: null # a run or a file, for a map of words in place of a score
words: [] # to put on the map
count: 6 # the neighbours of each word on the map
min_count: 0 # that a neighbour has in the corpus
