early_stopping:
  _target_: pytorch_lightning.callbacks.EarlyStopping
  monitor: train/loss # or val/loss; or with score_every, a curve such as val/men
  mode: min # max for a score
  patience: 3 # epochs
