"""The stages between reading and numbering. Each makes a transcript from a transcript."""
