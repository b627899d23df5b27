"""A corpus as arrays on disk."""
