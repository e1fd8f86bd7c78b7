"""One module for each command, with a `run(config)`."""
