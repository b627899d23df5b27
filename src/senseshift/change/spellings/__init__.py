"""Finds pairs of words that are two spellings of one word, such as thier and tier.

A pair must be close in letters and alike in contexts, and one form must give way to the other. A change of letters
that many such pairs share, such as a final -oit to -ait, then also pairs words that are too rare to tell by themselves.
"""
