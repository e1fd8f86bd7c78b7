"""Training and evaluating: from a config to a job's parts, and from those to a run."""
