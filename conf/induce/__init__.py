"""Hydra configs of the induce task."""
