_target_: pytorch_lightning.loggers.TensorBoardLogger
save_dir: null # null is the run's folder
name: tensorboard
version: ""
default_hp_metric: false
