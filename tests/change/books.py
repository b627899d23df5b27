"""Synthetic books whose words belong to topics."""

import numpy as np
import pandas as pd

_LETTERS = str.maketrans("0123456789", "abcdefghij")


def word(topic, number):
    """Name a topic's nth word in letters, since tokens with digits are never flagged."""
    return f"t{topic}w{number}".translate(_LETTERS)


def book(rng, moved=(), lines=100):
    """Return lines on 12 topics of 10 words. The first word of each `moved` topic stands in the topic 6 further on."""
    topics = np.array([[word(topic, number) for number in range(10)] for topic in range(12)], dtype=object)
    for topic in moved:
        topics[[topic, topic + 6], 0] = topics[[topic + 6, topic], 0]
    drawn = topics[rng.integers(12, size=(lines, 1)), rng.integers(10, size=(lines, 8))]
    # A third of the words stray from their line's topic, as in real text.
    strays = rng.choice(topics[:, 1:].ravel(), drawn.shape)
    drawn = np.where(rng.random(drawn.shape) < 1 / 3, strays, drawn)
    return [" ".join(line) for line in drawn]


def write_dated(folder, books, **columns):
    """Write pairs of a year and lines as files, with a table of metadata, and return the settings that read them."""
    (folder / "books").mkdir()
    names = [f"{year}_{word(number, 0)}.txt" for number, (year, _) in enumerate(books)]
    for name, (_, lines) in zip(names, books, strict=True):
        (folder / "books" / name).write_text("\n".join(lines))
    settings = ("experiment=change_best", "dataset=dated", "dataset.path=books", "dataset.format=tokenised")
    if not columns:
        return settings
    pd.DataFrame({"file": names, "year": [year for year, _ in books], **columns}).to_csv(
        folder / "books.csv", index=False
    )
    return (*settings, "dataset.metadata=books.csv")
