"""What annotators recorded beside a sense: who they are, how the use was drawn, and why it has no sense."""

import pandas as pd

from senseshift.data.types import Usage

#: The values of the column `drawn`. A random use was drawn uniformly from its word's uses in its period.
RANDOM = "random"
PICKED = "picked"
#: The values of the column `status`, for a use that an annotator read and gave no sense.
UNCLEAR = "unclear"
NOT_THIS_WORD = "not_this_word"
#: The status of a use whose annotators differ, with no answer given by more than half of them.
DISPUTED = "disputed"
#: How a note or a count of what was left out describes the uses of each status.
REASONS = {
    UNCLEAR: "marked as unclear",
    NOT_THIS_WORD: "marked as not this word",
    DISPUTED: "annotators differ, with no majority",
}


def is_picked(usage: Usage) -> bool:
    """Tell whether a use was chosen on purpose, so that it may train a model but stands for no others."""
    return usage.metadata.get("drawn") == PICKED


def one_row_a_use(rows: pd.DataFrame, use: pd.Series) -> pd.DataFrame:
    """Return one row for each use of a table in which several annotators may have labelled it.

    The row is that of an answer which more than half of the use's annotators gave. Failing that, the use has no sense,
    and the status `DISPUTED`. A person's answer comes before a program's.

    Args:
        rows: The table, with the columns `lemma`, `sense`, `run`, `annotator`, `drawn` and `status`. Empty cells are
            missing values.
        use: A number for each row, which the rows of one use share.

    Returns:
        The chosen rows under their own index. `status` is a key of `REASONS` or missing. `drawn` is missing for a word
        none of whose rows has it, and for a program's sense; otherwise it is `RANDOM` or `PICKED`.
    """
    status = _among(rows["status"], (UNCLEAR, NOT_THIS_WORD))
    drawn = _among(rows["drawn"], (RANDOM, PICKED))
    rows = rows.assign(status=status, drawn=drawn)
    if rows["annotator"].notna().any():
        rows = _by_majority(rows, use)
    # A label of unknown origin may have been picked.
    is_sampled = rows["lemma"].isin(rows["lemma"][rows["drawn"].notna()].unique())
    is_label = rows["sense"].notna() & rows["run"].isna()
    drawn = rows["drawn"].mask(rows["drawn"].isna() & is_sampled & is_label, PICKED)
    return rows.assign(drawn=drawn, sense=rows["sense"].where(rows["status"].isna()))


def _among(cells: pd.Series, values: tuple[str, ...]) -> pd.Series:
    """Keep the cells that spell one of the values. A user's own column of the same name holds other things."""
    cells = cells.astype("category")
    spelt = {cell: str(cell).lower().replace(" ", "_").replace("-", "_") for cell in cells.cat.categories}
    known = {cell: value for cell, value in spelt.items() if value in values}
    return cells.map(known).astype(pd.CategoricalDtype([*values, DISPUTED]))


def _by_majority(rows: pd.DataFrame, use: pd.Series) -> pd.DataFrame:
    """Keep one row of each use, and mark it as disputed unless most of the use's annotators gave its answer."""
    # One annotator's two rows are two uses that look alike.
    turn = use.groupby([use, rows["annotator"]], observed=True, dropna=False).cumcount()
    use = use.groupby([use, turn]).ngroup()
    is_vote = rows["status"].notna() | rows["sense"].notna() & rows["run"].isna()
    answer = [use, rows["status"], rows["sense"].where(rows["status"].isna())]
    support = is_vote.groupby(answer, observed=True, dropna=False).transform("sum") * is_vote
    voters = is_vote.groupby(use).transform("sum")
    is_disputed = (voters > 0) & (2 * support <= voters)
    is_random = (rows["drawn"] == RANDOM).groupby(use).transform("any")
    rows = rows.assign(status=rows["status"].mask(is_disputed, DISPUTED), drawn=rows["drawn"].mask(is_random, RANDOM))
    best = (2 * support + rows["sense"].notna()).groupby(use).idxmax()
    return rows.loc[best.sort_values()]


def note_on_statuses(status: pd.Series) -> list[str]:
    """Return a sentence that counts the uses which annotators read and left without a sense, if there are any."""
    counts = status.value_counts()
    parts = [f"{reason}: {counts[name]:,}" for name, reason in REASONS.items() if counts.get(name)]
    if not parts:
        return []
    return [
        f"{counts.sum():,} of {len(status):,} uses were read and have no sense ({'; '.join(parts)}). "
        "Shares and accuracies are of the other uses."
    ]
