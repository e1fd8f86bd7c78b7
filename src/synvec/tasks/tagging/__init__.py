"""Sequence tagging on frozen vectors, by a linear model or a perceptron."""
