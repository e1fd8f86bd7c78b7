rates:
  _target_: pytorch_lightning.callbacks.LearningRateMonitor
