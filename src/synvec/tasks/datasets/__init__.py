"""Benchmark data: the catalogue, downloads, and a reader for each kind of file."""
