"""The greedy transition parser of Chen and Manning (2014)."""
