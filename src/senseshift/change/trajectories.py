"""When each word moved, in a dataset of more than two periods."""

from collections.abc import Sequence

import pandas as pd

from senseshift.change.frequency_effect import MIN_WORDS, FrequencyEffect, effective_counts
from senseshift.change.scoring import with_counts
from senseshift.change.uses import Period


def with_trajectories(table: pd.DataFrame, periods: Sequence[Period], adjusted: bool) -> pd.DataFrame:
    """Name each step after the period that it leads into, and add `moved_in`: the step that stands out most.

    A step is judged among words of like frequency. The raw largest step would be the one next to the smallest period.
    """
    if len(periods) == 2:
        return table
    standing = pd.DataFrame(index=table.index)
    for number, period in enumerate(periods[1:], start=2):
        known = with_counts(table.dropna(subset=f"step_{number}"), periods[number - 2 : number])
        steps, counts = known[f"step_{number}"].to_numpy(), effective_counts(known)
        if not adjusted and len(table) >= MIN_WORDS:
            steps = FrequencyEffect(steps, counts).standardise(steps, counts) if len(known) >= MIN_WORDS else None
        standing[period.name] = pd.Series(steps, known.index, dtype=float)
    # A word with a gap in its trajectory may have moved just there.
    moved_in = standing.dropna().idxmax(axis=1) if len(standing.dropna()) else None
    names = {f"step_{number}": f"step_to_{period.name}" for number, period in enumerate(periods[1:], start=2)}
    return table.rename(columns=names).assign(moved_in=moved_in)
