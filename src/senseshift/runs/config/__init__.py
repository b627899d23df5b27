"""Composing a task's config from what was typed, and checking it."""
