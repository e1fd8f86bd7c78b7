"""Turn tokens into the arrays of ids that training reads."""
