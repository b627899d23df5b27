"""Senses without labels: clusters of a word's uses."""
