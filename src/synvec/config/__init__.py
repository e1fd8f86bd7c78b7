"""Hydra: composing a config, quoting overrides, multiruns, help, and building objects."""
