"""What a timeline found, in sentences."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from senseshift.data.units import ENOUGH_UNITS
from senseshift.errors import first_few
from senseshift.report.render.periods import readable_periods, readable_years
from senseshift.report.render.tables import counted, percent
from senseshift.task import SHOWN_ROWS
from senseshift.timeline.report.differences import count_of_differences, rounded, sentences_of_differences, small_groups
from senseshift.timeline.result import TimelineResult


def summary_of(result: TimelineResult) -> str:
    """Say in how many words a sense changed or differs, for which that cannot be told, and by whose senses."""
    sentences = []
    if result.told:
        sentences.append(count_of_differences(result) if result.by else _count_of_changes(result))
    if result.untold:
        sentences.append(
            f"For {first_few(result.untold)}, there are too few {result.unit}s to tell: "
            f"a test needs {ENOUGH_UNITS} on each side."
        )
    if result.by and (small := small_groups(result)):
        sentences.append(f"Some groups have too few {result.unit}s to be tested on their own: {first_few(small, 3)}.")
    if result.judges_model:
        sentences.append("That goes by the model's guesses alone. To test the data's own labels, leave out run=.")
    return " ".join(sentences)


def _count_of_changes(result: TimelineResult) -> str:
    """Say in how many of the words that could be tested a sense changed."""
    changed = result.findings["lemma"].nunique()
    words = result.told
    if changed and len(words) == 1:
        return f"The senses of {words[0]} changed."
    if changed:
        return f"The senses changed in {changed:,} of {counted(len(words), 'word')}."
    where = words[0] if len(words) == 1 else f"these {len(words):,} words"
    return (
        f"No sense of {where} was gained or lost, or rose or fell, by more than chance can explain. "
        "A change may still lie within the intervals."
    )


def cautions_of(result: TimelineResult) -> list[str]:
    """Return the sentences that say what to bear in mind about a timeline's senses."""
    cautions = list(result.cautions)
    if (coverage := result.metrics["coverage"]) < 1:
        cautions.append(
            f"Only {percent(coverage)} of the uses in the {'groups' if result.by else 'periods'} are plotted. "
            "The rest have no sense, or are of a word that the model does not know."
        )
    return cautions


def period_names(result: TimelineResult) -> dict[str, str]:
    """Return how each period is shown, by its name. A group is shown as the data spells it."""
    names = result.tables["shares"]["period"].unique()
    return {name: name for name in names} if result.by else readable_periods(names)


def findings_of(result: TimelineResult, periods: Mapping[str, str]) -> dict[str, list[str]]:
    """Return the leading findings in sentences, by word. `periods` has the periods' readable names."""
    findings = {}
    for word, own in result.findings.head(SHOWN_ROWS).groupby("lemma", sort=False):
        if result.by:
            findings[word] = sentences_of_differences(own)
        else:
            findings[word] = [sentence_of(event, periods, result.is_sampled) for event in own.itertuples()]
    return findings


def sentence_of(event: Any, periods: Mapping[str, str], is_sampled: bool = False) -> str:
    """Tell a row of `events.tsv` as a sentence. `periods` has the periods' readable names.

    With `is_sampled`, a share over several periods is one of the sample, which weighs them otherwise than the corpus.
    """
    period = periods[event.period]
    if len(period) < 3:
        period = f"period {period}"
    before = rounded(event.share_before)
    after = rounded(event.share_after)
    uses = "sampled uses" if is_sampled else "uses"
    if event.event in ("rose", "fell"):
        # The year is the first with the new share. The change may lie in a gap of the data before it.
        what = event.event
        if pd.notna(event.year):
            what = f"had {'risen' if event.event == 'rose' else 'fallen'} by {year_of(event, periods)}"
        what += f", from {before} of all {uses} before {period} to {after} of all from then on"
    else:
        is_gain = event.event == "gained"
        is_guessed = event.count_before if is_gain else event.count_after
        absent = "no more guesses than the model's errors explain" if is_guessed else "no use"
        absent += f", though it may have had up to {rounded(event.absent_high)} of the {uses}"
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
