"""Tests whether a word's contexts differ between periods by more than they differ between documents.

The test permutes units of text between the periods. A unit is a document, a pool of neighbouring documents or, where
documents are too few, a long passage or a single use.
"""
