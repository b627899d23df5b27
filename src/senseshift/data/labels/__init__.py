"""What people say about words: targets, gold, and marked uses."""
