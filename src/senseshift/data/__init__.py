"""Readers, and the types that everything else speaks."""
