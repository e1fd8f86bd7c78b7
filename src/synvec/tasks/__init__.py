"""Tasks that score word vectors. Each is a Lightning module, and sees nothing of training."""
