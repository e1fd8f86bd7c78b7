# An offline run gets a new folder each time it starts. Give them all to one `wandb sync`.
_target_: synvec.runs.wandb_mirror.WandbMirror
project: ${oc.env:WANDB_PROJECT,synvec}
entity: null
name: null # null is what a multirun varies, or else the name of the run's folder
notes: null
tags: [] # a multirun adds one of its own
group: null # null groups the runs that differ only by seed, or the trials of a `tune`
mode: auto # what WANDB_MODE or `wandb offline` says, else online when logged in, else offline
timeout: 20 # seconds to wait for the server at a run's start, and at its end unless it uploads an artifact
artifact: false # true also uploads the vectors
