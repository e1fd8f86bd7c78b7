"""A job from its config to its run directory: training, scoring and reporting."""
