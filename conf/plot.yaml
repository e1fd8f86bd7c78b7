defaults:
  - base
  - _self_
  - optional task: null # whose score is drawn; it need have no config of its own

runs: ["${output_dir}"] # run directories, or folders of them
where: [] # conditions on the runs, as in `synvec runs`
x: ??? # a setting, or tokens, words or seconds
by: null # a setting, or a list of them; each value gets a line
out: ??? # a file that ends in .pdf, .svg or .png
