"""The tables of shares and of distances between periods."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd

from senseshift.stats.sense_metrics import jensen_shannon
from senseshift.stats.shares import share_columns
from senseshift.timeline.word import Word

#: A distance is withheld where senses without a share hold more than this part of a period's uses.
_MOST_WITHHELD = 0.2
_COLUMNS = [
    *("lemma", "period", "sense", "count", "uses", "documents", "share", "low", "high"),
    *("too_few", "raw_share", "sense_documents", "withheld"),
]


def shares_of(words: Sequence[Word], min_uses: int) -> pd.DataFrame:
    """Return a row for each word, period and sense. A period without uses has no share, nor has a withheld sense."""
    parts = [_share_columns(word, min_uses) for word in words]
    return pd.DataFrame({name: np.concatenate([part[name] for part in parts]) if parts else [] for name in _COLUMNS})


def _share_columns(word: Word, min_uses: int) -> dict[str, np.ndarray]:
    """Return one word's rows of the table of shares, by column."""
    columns = share_columns(word.lemma, word.periods, word.senses, word.by_document, word.has_documents)
    uses = columns["uses"]
    low, high = word.intervals
    return columns | {
        "share": np.where(word.is_withheld, np.nan, word.shares).ravel(),
        "low": low.ravel(),
        "high": high.ravel(),
        "too_few": (uses < min_uses).astype(int),
        "raw_share": columns["count"] / np.where(uses > 0, uses, np.nan),
        "withheld": word.is_withheld.ravel().astype(int),
    }


def distances_of(words: Sequence[Word], min_uses: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each word's score, from its first to its last period with enough uses, and the steps between periods."""
    scores: list[dict[str, object]] = []
    steps = []
    for word in words:
        periods = np.flatnonzero(word.totals >= min_uses).tolist()
        is_unknown = word.withheld_share() > _MOST_WITHHELD
        steps += [_distance(word, old, new, is_unknown) for old, new in itertools.pairwise(periods)]
        if len(periods) < 2:
            scores.append({"lemma": word.lemma})
        else:
            scores.append(_distance(word, periods[0], periods[-1], is_unknown))
    table = pd.DataFrame(scores, columns=["lemma", "distance", "old", "new"])
    table = table.rename(columns={"lemma": "word", "distance": "score"}).astype({"old": object, "new": object})
    ranked = table.sort_values("score", ascending=False, kind="stable")
    return ranked, pd.DataFrame(steps, columns=["lemma", "old", "new", "distance"])


def distances_between_groups(words: Sequence[Word], min_uses: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each word's score, which is its largest distance between two groups with enough uses, and all of them."""
    rows = []
    for word in words:
        groups = np.flatnonzero(word.totals >= min_uses).tolist()
        is_unknown = word.withheld_share() > _MOST_WITHHELD
        rows += [_distance(word, one, other, is_unknown) for one, other in itertools.combinations(groups, 2)]
    pairs = pd.DataFrame(rows, columns=["lemma", "old", "new", "distance"]).astype({"lemma": object, "distance": float})
    pairs = pairs.rename(columns={"old": "group", "new": "other_group"})
    largest = pairs.sort_values("distance", ascending=False, kind="stable").drop_duplicates("lemma")
    scores = largest.set_index("lemma").reindex([word.lemma for word in words]).reset_index(names="word")
    scores = scores.rename(columns={"distance": "score"})[["word", "score", "group", "other_group"]]
    return scores.sort_values("score", ascending=False, kind="stable"), pairs


def _distance(word: Word, old: int, new: int, is_unknown: np.ndarray) -> dict[str, object]:
    distance = np.nan if is_unknown[[old, new]].any() else jensen_shannon(word.corrected[old], word.corrected[new])
    return {"lemma": word.lemma, "old": word.periods[old], "new": word.periods[new], "distance": distance}


def agreement_of(by_model: Sequence[Word], annotated: Sequence[Word], min_uses: int) -> pd.DataFrame:
    """Return the distance between two labellings of the same uses, in each period with enough of them.

    A withheld share counts as its raw one.
    """
    rows = []
    for ours, theirs in zip(by_model, annotated, strict=True):
        shown = np.where(ours.is_withheld, ours.raw, ours.corrected)
        for period in np.flatnonzero(ours.totals >= min_uses):
            right = pd.Series(theirs.raw[period], theirs.senses)
            pairs = (pd.Series(counts[period], ours.senses).align(right, fill_value=0) for counts in (shown, ours.raw))
            distances = (jensen_shannon(*pair) for pair in pairs)
            rows.append((ours.lemma, ours.periods[period], ours.totals[period], *distances))
    return pd.DataFrame(rows, columns=["lemma", "period", "uses", "distance", "raw_distance"])
