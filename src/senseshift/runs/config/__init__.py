"""Composing and checking settings. Only this package uses Hydra's private modules."""
