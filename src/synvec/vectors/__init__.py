"""Word vectors, and the files that hold them. Only `to_torch` imports torch."""
