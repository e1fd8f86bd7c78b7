"""The corpus steps, which come between reading a corpus and numbering its words."""
