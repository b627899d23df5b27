"""What a timeline found, in sentences."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from senseshift.report.render.periods import readable_years
from senseshift.report.render.tables import counted, percent
from senseshift.task import SHOWN_ROWS
from senseshift.timeline.result import TimelineResult


def summary_of(result: TimelineResult) -> str:
    """Say in how many words a sense changed, and by whose senses if the data has others."""
    caveat = " That goes by the model's guesses alone. For the events of the data's own labels, leave out run=."
    return _count_of_changes(result) + (caveat if result.judges_model else "")


def _count_of_changes(result: TimelineResult) -> str:
    changed = result.tables["events"]["lemma"].nunique()
    words = len(result.ranked)
    if changed and words == 1:
        return f"The senses of {result.ranked[0]} changed."
    if changed:
        return f"The senses changed in {changed:,} of {counted(words, 'word')}."
    where = result.ranked[0] if words == 1 else f"these {words:,} words"
    return (
        f"No sense of {where} was gained or lost, or rose or fell, by more than chance can explain. "
        "A change may still lie within the intervals."
    )


def cautions_of(result: TimelineResult) -> list[str]:
    """Return the sentences that say what to bear in mind about a timeline's senses."""
    cautions = list(result.cautions)
    if (coverage := result.metrics["coverage"]) < 1:
        cautions.append(
            f"Only {percent(coverage)} of the dated uses are plotted. "
            "The rest have no sense, or are of a word that the model does not know."
        )
    return cautions


def ranked_events(result: TimelineResult) -> pd.DataFrame:
    """Return the table of events, with the words that changed most first."""
    rank = {word: place for place, word in enumerate(result.ranked)}
    return result.tables["events"].sort_values("lemma", key=lambda lemmas: lemmas.map(rank), kind="stable")


def findings_of(result: TimelineResult, periods: Mapping[str, str]) -> dict[str, list[str]]:
    """Return a sentence for each of the leading events, by word. `periods` has the periods' readable names."""
    findings = defaultdict(list)
    for event in ranked_events(result).head(SHOWN_ROWS).itertuples():
        findings[event.lemma].append(sentence_of(event, periods))
    return findings


def sentence_of(event: Any, periods: Mapping[str, str]) -> str:
    """Tell a row of `events.tsv` as a sentence. `periods` has the periods' readable names."""
    period = periods[event.period]
    if len(period) < 3:
        period = f"period {period}"
    before = _percent(event.share_before)
    after = _percent(event.share_after)
    if event.event in ("rose", "fell"):
        # The year is the first with the new share. The change may lie in a gap of the data before it.
        what = event.event
        if pd.notna(event.year):
            what = f"had {'risen' if event.event == 'rose' else 'fallen'} by {year_of(event, periods)}"
        what += f", from {before} of all uses before {period} to {after} of all from then on"
    else:
        is_gain = event.event == "gained"
        is_guessed = event.count_before if is_gain else event.count_after
        absent = "no more guesses than the model's errors explain" if is_guessed else "no use"
        absent += f", though it may have had up to {_percent(event.absent_high)} of the uses"
        what = f"was gained in {period}. Before that" if is_gain else f"was lost by {period}. From then on"
        what += f" it has {absent}"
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
