from synvec.corpus.readers.base import is_visible, walk  # noqa: F401
