"""Corpora in which all words are labelled, with a dictionary of their senses."""
