"""Finds when a word changed: it searches a span of years for changed words, and gives each a year with an interval."""
