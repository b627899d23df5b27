"""Hydra configs. This file makes them ship inside the wheel."""
