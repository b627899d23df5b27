"""The periods of a timeline, or the groups that stand in their place."""

from collections.abc import Sequence

import pandas as pd

from senseshift.data.groups import group_rows
from senseshift.data.periods import AssignedPeriods, assign_periods, parse_periods
from senseshift.data.uses import UseTable
from senseshift.errors import InputError, first_few


def periods_of(dataset: UseTable, typed: Sequence[str] | None) -> AssignedPeriods:
    """Return the period or the group of each use, and refuse fewer than two. `typed` is the setting `periods`."""
    if dataset.by:
        return AssignedPeriods(group_rows(dataset.uses.join(dataset.metadata), dataset.by, typed, "periods"), "typed")
    periods = assign_periods(dataset.uses, parse_periods(typed or (), "periods"), dataset.has_own_periods)
    if periods.basis == "named":
        return periods
    years = dataset.uses["year"].dropna().unique().tolist()
    if len(years) < 2:
        raise InputError(
            f"A timeline needs uses from two years or more, and {dataset.name} has {len(years)}. Check its years."
        )
    if len(periods.column.dropna().unique()) < 2:
        raise InputError(f"Fewer than two of the periods have uses. The years run from {min(years)} to {max(years)}.")
    return periods


def require_whole_strata(sampled: pd.DataFrame, by: str | None) -> None:
    """Refuse periods or groups that mix random uses which were drawn at different rates.

    Args:
        sampled: The random uses, with their `lemma`, the `stratum` that they were drawn in, and their `period`.
        by: The column that the groups come from, if any.
    """
    strata = sampled.groupby(["lemma", "period"], observed=True)["stratum"].agg(lambda names: set(names.dropna()))
    mixed = [(key, names) for key, names in strata.items() if len(names) > 1]
    if not mixed:
        return
    (lemma, period), names = mixed[0]
    own_draw = f"Annotate with dataset.by={by}" if by else "Give periods that lie within those"
    raise InputError(
        f"The random uses of {lemma} were drawn separately in {first_few(sorted(names))}, and {period} would mix them, "
        f"so its shares would not be the corpus's. {own_draw}, or tag the whole corpus with a model that is trained on "
        "these labels. dataset.columns.period=null mixes them all the same."
    )
