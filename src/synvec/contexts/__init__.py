"""What counts as a word's context, and the collections P, M and M-bar that follow."""
