# For example:
#   synvec compare 'where=[model.dim=100]' out=report
defaults:
  - base
  - _self_
  - logger: csv # wandb also logs the tables

runs: ["${output_dir}"] # run directories, or folders of them
where: [] # conditions on the runs, as in `synvec runs`
out: report # the folder of the page, its tables and its figures
words: [] # whose neighbours to show; by default, a few familiar ones
margin: 0.02 # a row is close to the best if it is known to trail it by this much at most
