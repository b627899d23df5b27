"""From a table of uses to the uses that a timeline counts, and the shares of a data frame without a run."""

import numpy as np
import pandas as pd

from senseshift.data.labels.annotations import PICKED, RANDOM, one_row_a_use
from senseshift.data.use_units import is_of_copied_document, two_sides, units_of
from senseshift.timeline.counts import count_words
from senseshift.timeline.shares import shares_of

_OPTIONAL = ("id", "document", "year", "run", "annotator", "drawn", "status", "copy_of")


def sense_shares(rows: pd.DataFrame, min_uses: int = 10) -> pd.DataFrame:
    """Return each sense's share in each period with its 95% interval, in the columns of a timeline's `shares.tsv`.

    The senses are taken as right. A use that several annotators labelled counts once, and where the column `drawn` is
    filled, only the random rows count. Without any such row that has a sense, the table is empty.

    Args:
        rows: A table with `lemma`, `sense` and `period`, and perhaps `id`, `annotator`, `drawn`, `status`, `document`,
            `year`, `author`, `title`, `work` and `copy_of`. A categorical `period` gives the periods' order.
        min_uses: A word's periods with fewer uses are marked as `too_few`.

    Example:
        >>> sense_shares(pd.DataFrame({"lemma": "bank", "sense": ["river", "money"], "period": ["1800s", "1900s"]}))
    """
    period = rows["period"].astype("category").array
    rows = rows.drop(columns="period").reset_index(drop=True).astype(object)
    rows = rows.reindex(columns=rows.columns.union(_OPTIONAL, sort=False)).astype(object)
    rows = rows.where(rows.notna() & (rows != "")).assign(period=period)
    use = rows.groupby(["lemma", "id"], dropna=False).ngroup() if rows["id"].notna().all() else rows.index.to_series()
    uses = one_row_a_use(rows, use)
    uses = uses[uses["status"].isna() & ~is_of_copied_document(uses)]
    units = units_of(uses, sides=two_sides(uses["period"].array, is_ordered=True))
    uses = uses.assign(unit=units.labels, label=uses["sense"], year=uses["year"].astype(float), is_unseen=False)
    counted = uses[stands_for_period(uses, has_model=False)].dropna(subset=["sense", "period"])
    counted = counted.astype(dict.fromkeys(("lemma", "sense", "unit"), "category"))
    return shares_of(count_words(counted, {}, uses[uses["drawn"] == PICKED]), min_uses)


def stands_for_period(uses: pd.DataFrame, has_model: bool) -> pd.Series:
    """Tell for each use whether it counts towards the shares. Of a word that has `drawn` rows, only the random do.

    The exception is a table that also holds the rest of the corpus, with a model's guesses. Leaving the picked uses
    out of that would take away just the rare senses that they were picked for.

    Args:
        uses: A table with `lemma`, `drawn`, `sense` and `label`, which is missing for a model's guess.
        has_model: Whether a model is to give their senses to the uses that have none.
    """
    is_rest = uses["drawn"].isna() & uses["label"].isna() & (uses["sense"].notna() | has_model)
    kinds = pd.DataFrame({"rest": is_rest, "picked": uses["drawn"] == PICKED, "drawn": uses["drawn"].notna()})
    counts = kinds.groupby(uses["lemma"], observed=True).transform("sum")
    is_whole = (counts["drawn"] == 0) | (counts["rest"] > counts["picked"])
    return pd.Series(np.asarray(is_whole | (uses["drawn"] == RANDOM), bool), uses.index)
