"""Says of each word of the corpus, in a few plain words, what a run can tell about it."""

import numpy as np
import pandas as pd

from senseshift.change.noise import threshold as reasons

CHANGED = "changed"
#: The word passes the test, but its change is under the least size.
SMALL_CHANGE = "small change"
#: The word was tested on enough uses, and did not pass. It may have changed all the same.
NO_CLEAR_EVIDENCE = "no clear evidence"
#: The word's score is under a threshold that is no test.
BELOW_THRESHOLD = "below the threshold"
TOO_FEW_USES = "too few uses to tell"
#: The corpus has too few works, or the word stands in too few of them.
TOO_FEW_WORKS = reasons.TOO_FEW_WORKS
#: A token with digits is not judged unless it is a target.
HAS_DIGITS = reasons.HAS_DIGITS
#: The model scores only targets, or has no vector for the word.
NOT_SCORED = "not scored"


def verdicts(words: pd.DataFrame, has_digits: pd.Series, scores_all_words: bool) -> np.ndarray:
    """Return each word's verdict.

    Args:
        words: A row for each word, with `is_target` and `is_frequent`. A word that was scored also has `changed` and,
            under a threshold that tests, a `reason`.
        has_digits: Whether each word is left out of the lists for its digits.
        scores_all_words: Whether the model scores every word that has enough uses in enough works.
    """
    reason = words["reason"].fillna("") if "reason" in words else pd.Series("", words.index)
    is_unscored = words["changed"].isna()
    # A word gets the first verdict that applies.
    applies = [
        (words["changed"] == 1, CHANGED),
        (has_digits, HAS_DIGITS),
        (reason == reasons.TOO_FEW_WORKS, TOO_FEW_WORKS),
        (is_unscored & ~words["is_target"] & (not scores_all_words), NOT_SCORED),
        (~words["is_frequent"], TOO_FEW_USES),
        (is_unscored, TOO_FEW_WORKS if scores_all_words else NOT_SCORED),
        (reason.isin([reasons.TOO_FEW, reasons.CONCENTRATED]), TOO_FEW_WORKS),
        (reason == reasons.SMALL, SMALL_CHANGE),
        (pd.Series("p_value" in words, words.index), NO_CLEAR_EVIDENCE),
    ]
    conditions = [condition.to_numpy(dtype=bool) for condition, _ in applies]
    # By number, so that a million words share a few strings.
    first = np.select(conditions, range(len(applies)), len(applies))
    return np.array([*(verdict for _, verdict in applies), BELOW_THRESHOLD], object)[first]
