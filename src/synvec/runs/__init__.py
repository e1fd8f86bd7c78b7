"""The record of a job: its directory, name, results and logs."""
