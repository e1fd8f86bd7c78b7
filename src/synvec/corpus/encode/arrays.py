from synvec.corpus.encoded import read_blocks  # noqa: F401
