"""Which words a change run's page lists and gives evidence for, and in what order."""

import pandas as pd

#: How many discoveries a page shows at once: the changed words first, and then those that came nearest.
LISTED = 50
#: How many targets a page lists, unless more have changed.
LISTED_TARGETS = 200
#: How many new words a page lists, and how many vanished ones.
LISTED_TURNOVER = 12
#: A threshold that is no test marks thousands of words in any corpus. So many of them get evidence.
_UNTESTED = 500


def ranked(rows: pd.DataFrame) -> pd.DataFrame:
    """Sort a table of words with the changed ones first, and then by falling size or, if it has none, falling score."""
    return rows.sort_values(["changed", "size" if "size" in rows else "score"], ascending=False, kind="stable")


def words_with_evidence(scores: pd.DataFrame, discoveries: pd.DataFrame, turnover: pd.DataFrame | None) -> list[str]:
    """Return the words that get evidence: the listed targets, discoveries and new words, and every changed word."""
    changed = [
        *discoveries["word"][discoveries["changed"] == 1],
        *ranked(scores[scores["changed"] == 1])["word"],
    ]
    words = [
        *ranked(scores[scores["is_target"] == 1])["word"][:LISTED_TARGETS],
        *discoveries["word"][:LISTED],
        *(() if turnover is None else turnover.groupby("event").head(LISTED_TURNOVER)["word"]),
        *list(dict.fromkeys(changed))[: None if "p_value" in scores else _UNTESTED],
    ]
    return list(dict.fromkeys(words))
