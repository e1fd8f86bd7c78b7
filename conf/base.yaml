# What every command shares.
defaults:
  - override /hydra/job_logging: none
  - override /hydra/hydra_logging: none
  - _self_

output_dir: outputs # runs go to runs/<name>/, prepared data to prepared/
data_dir: ${oc.env:SYNVEC_DATA,${user_cache:}} # benchmark files
import_path: [] # folders in which Python finds your own classes, as with PYTHONPATH
seed: 1 # of all random choices
threads: null # for each process; null shares the cores among this machine's jobs and ranks

hydra:
  job:
    name: synvec
    chdir: false
  # A run directory is named by its settings, so Hydra's folders only list a multirun's jobs.
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${output_dir}/sweeps/${now:%Y-%m-%d_%H-%M-%S-%f}
    subdir: .
  callbacks:
    sweep:
      _target_: synvec.runs.sweep.Sweep
