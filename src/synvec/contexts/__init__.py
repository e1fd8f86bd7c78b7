"""What counts as a word's context, and the pairs and co-occurrence counts that follow."""
