"""Sources of vectors that take no gradient steps, and the interface that training shares."""
