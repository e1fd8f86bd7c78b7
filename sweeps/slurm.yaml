# Any grid as a SLURM array. A job that reaches its time limit saves, and is queued again:
#   synvec train -cd sweeps -cn slurm model=gsg,won seed=1,2 hydra.launcher.partition=NAME
defaults:
  - train
  - override hydra/launcher: submitit_slurm
  - _self_

hydra:
  mode: MULTIRUN
  launcher:
    timeout_min: 720
    cpus_per_task: 8
    mem_gb: 32
    tasks_per_node: 1 # also for trainer=ddp, whose ranks synvec starts itself
    max_num_timeout: 20
    signal_delay_s: 300 # time to write a checkpoint
    additional_parameters:
      requeue: true # after pre-emption too
