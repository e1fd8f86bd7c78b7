"""From running text to sentences of tokens."""
