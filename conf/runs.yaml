# For example:
#   synvec runs sort=men top=5
defaults:
  - base
  - _self_

runs: ["${output_dir}"] # run directories, or folders of them
where: [] # conditions that must all hold, such as [model=gsg,context.window<=5,men>0.3]
sort: null # a task, seconds, size or a setting, with a minus to reverse it; null is the first task
top: null # list only this many
format: table # or json, csv, which hold every setting
