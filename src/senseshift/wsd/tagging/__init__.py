"""Applying a saved model to new text."""
