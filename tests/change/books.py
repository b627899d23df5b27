"""Synthetic books whose words belong to topics."""

_LETTERS = str.maketrans("0123456789", "abcdefghij")


def word(topic, number):
    """Name a topic's nth word in letters, since tokens with digits are never flagged."""
    return f"t{topic}w{number}".translate(_LETTERS)
