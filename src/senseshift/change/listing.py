"""Which words a change run's page lists and gives evidence for, and in what order."""

import pandas as pd

#: The page's table is filled up to so many rows with the words that came nearest to a change.
LISTED = 50
#: How many unchanged targets a page lists.
LISTED_TARGETS = 200
#: How many new words a page lists, and how many vanished ones.
LISTED_TURNOVER = 12


def ranked(rows: pd.DataFrame) -> pd.DataFrame:
    """Sort a table of words with the changed ones first, and then by falling size or, if it has none, falling score."""
    return rows.sort_values(["changed", "size" if "size" in rows else "score"], ascending=False, kind="stable")


def words_with_evidence(scores: pd.DataFrame, discoveries: pd.DataFrame, turnover: pd.DataFrame) -> list[str]:
    """Return the words that get evidence: the listed targets, discoveries and new words, and every changed word."""
    words = [
        *ranked(scores[scores["is_target"] == 1])["word"][:LISTED_TARGETS],
        *discoveries["word"][:LISTED],
        *turnover.groupby("event").head(LISTED_TURNOVER)["word"],
    ]
    return list(dict.fromkeys(words))
