"""From tokens to the arrays of ids that training reads."""
