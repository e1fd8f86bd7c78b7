"""One Lightning module for each protocol. A task sees word vectors and nothing of training."""
