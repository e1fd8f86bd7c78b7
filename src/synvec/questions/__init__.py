"""Questions about a corpus, which its vectors answer with no further training."""
