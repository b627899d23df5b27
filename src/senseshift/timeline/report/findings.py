"""What a timeline found, in sentences."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from senseshift.report.render.periods import readable_years
from senseshift.report.render.tables import counted
from senseshift.timeline.result import TimelineResult


def summary_of(result: TimelineResult) -> str:
    """Say in how many words a sense changed."""
    changed, words = result.tables["events"]["lemma"].nunique(), len(result.ranked)
    if changed:
        return f"The senses changed in {changed:,} of {counted(words, 'word')}."
    where = result.ranked[0] if words == 1 else f"any of the {words:,} words"
    return (
        f"No sense of {where} was gained or lost, or rose or fell, by more than chance can explain. "
        "A change may still lie within the intervals."
    )


def sentence_of(event: Any, periods: Mapping[str, str], is_corrected: bool) -> str:
    """Tell a row of `events.tsv` as a sentence. `periods` has the periods' readable names."""
    period = periods[event.period]
    before, after = _percent(event.share_before), _percent(event.share_after)
    if event.event in ("rose", "fell"):
        when = f" around {year_of(event, periods)}" if pd.notna(event.year) else ""
        what = f"{event.event}{when}, from {before} of the uses before {period} to {after} from then on"
    else:
        absent = "no more guesses than the model's errors explain" if is_corrected else "no use"
        absent += f", though it may have had up to {_percent(event.absent_high)}"
        if event.event == "gained":
            what = f"was gained in {period}, and has {after} of the uses from then on. Before that it has {absent}"
        else:
            what = f"was lost by {period}, after having {before} of the uses. From then on it has {absent}"
    sentence = f"The sense “{event.sense}” {what}."
    if pd.notna(event.year):
        years = readable_years(event.year_low, event.year_high, _has_eras(periods))
        sentence += f" If it came in one step, that lies in {years} (95% interval)."
    return sentence


def year_of(event: Any, periods: Mapping[str, str]) -> str:
    """Return an event's year as it is written, or its period if the data has no years."""
    if pd.isna(event.year):
        return periods[event.period]
    return readable_years(event.year, event.year, _has_eras(periods))


def _has_eras(periods: Mapping[str, str]) -> bool:
    return any(name.startswith("-") for name in periods)


def _percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"
