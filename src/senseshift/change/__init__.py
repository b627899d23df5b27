"""Finds the words whose meaning changed between periods."""
