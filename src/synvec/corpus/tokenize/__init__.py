"""Split running text into sentences of tokens."""
