"""Finds the senses of words without labels, by clustering their uses."""
