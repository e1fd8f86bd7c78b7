"""One module for each command, with a `run(config)`; and what a further rank runs."""
