"""Semantic change detection."""
