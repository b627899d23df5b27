"""Logging runs and models to MLflow, and reading them back."""
