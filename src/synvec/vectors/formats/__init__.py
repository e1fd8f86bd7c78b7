"""The file formats of word vectors, ours and other tools'."""
