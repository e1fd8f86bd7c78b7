"""Word analogies, answered by vector offsets or by LRCos."""
