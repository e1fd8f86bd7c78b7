# For example:
#   synvec clean 'keep=[best:men]' delete=true
defaults:
  - base
  - _self_

runs: ["${output_dir}"] # run directories, or folders of them
keep: [] # runs whose checkpoints stay, such as [best:men]
delete: false # false only shows what would go
