"""Fitting a model: the Trainer, its callbacks, and the processes that share the work."""
