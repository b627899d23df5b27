"""Hydra configs of the timeline task."""
