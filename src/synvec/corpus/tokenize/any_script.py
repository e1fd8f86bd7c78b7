from synvec.corpus.tokenize.words import UNSPACED  # noqa: F401
