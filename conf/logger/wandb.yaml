_target_: synvec.runs.wandb_mirror.WandbMirror
project: ${oc.env:WANDB_PROJECT,synvec}
entity: null
tags: []
mode: auto # WANDB_MODE if it is set, else online when logged in, else offline
artifact: false # true also uploads the vectors
