"""From users' text and treebanks to memory-mapped arrays of ids."""
