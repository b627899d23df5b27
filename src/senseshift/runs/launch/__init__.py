"""Sweeps, and the processes that run their jobs."""
