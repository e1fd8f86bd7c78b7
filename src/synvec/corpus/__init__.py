"""Turn users' text and treebanks into memory-mapped arrays of ids."""
