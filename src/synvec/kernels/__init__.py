"""Compiled inner loops, which change arrays in place. Their callers check the bounds."""
