"""Hydra: composing a config, quoting overrides, and building objects from nodes."""
