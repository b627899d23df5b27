"""Pairs of uses of a word: how a pair scorer judges them, and how a run lists and evaluates them."""
