"""The sentences that say what an `induce` run found, for its page and for the terminal."""

from collections.abc import Sequence

import numpy as np

from senseshift.data.units import ENOUGH_UNITS
from senseshift.induce.events import Event
from senseshift.induce.result import InduceResult
from senseshift.induce.word import InducedWord
from senseshift.report.render.periods import readable_periods
from senseshift.report.render.tables import counted, rough_percent

#: The caution that goes with every induction.
UNCHECKED = (
    "A program induced these senses, and nobody has checked them. A cluster may be a topic or a set phrase, and may "
    "hold two senses. Read its sentences before you cite it."
)


def verdict_of(result: InduceResult) -> str:
    """Say how many uses were clustered into how many senses, and in how many words a sense's share clearly differs."""
    uses = f"{result.metrics['uses']:,.0f} uses of {counted(result.metrics['words'], 'word')}"
    sentences = [f"{uses} were clustered into {counted(result.scores['senses'].sum(), 'sense')}."]
    if unassigned := result.scores["unassigned"].sum():
        sentences.append(f"That leaves {counted(unassigned, 'use')} unassigned.")
    if any(word.origins.sides() for word in result.words):
        words = counted(result.metrics["words_with_event"], "word") if result.events else "no word"
        finding = f"differs by {result.periods.by}" if result.periods.by else "rose or fell"
        sentences.append(f"In {words}, the share of a sense {finding} by more than chance explains.")
        if changed := sum(binary.changed for binary in result.binary.values()):
            finding = "had a sense that one group all but lacks" if result.periods.by else "gained or lost a sense"
            sentences.append(f"Tested one by one, {counted(changed, 'word')} {finding}.")
    elif len(result.periods.names) > 1:
        sentences.append(f"There are too few {result.units} to tell whether any share differs by more than chance.")
    return " ".join(sentences)


def finding_of(word: InducedWord, result: InduceResult) -> str:
    """Say which of a word's senses rose and fell most, and when, as far as the test supports it."""
    events = [event for event in result.events if event.lemma == word.lemma]
    if events:
        return " ".join(_describe(event, word) for event in _largest(events, len(word.senses)))
    if not word.senses:
        return "No senses were found."
    if len(word.senses) == 1:
        return "No senses were told apart, so no difference can show."
    if not word.origins.sides():
        return f"Too few {result.units} to tell: a test needs {ENOUGH_UNITS} on each side."
    return "Its shares may differ by chance alone."


def label_of(word: InducedWord, result: InduceResult) -> str:
    """Say in a few words which senses a word gained or lost, by their numbers, or that none was shown to."""
    binary = result.binary.get(word.lemma)
    if not binary or not word.change:
        return "too few to tell"
    ends = {"gained": binary.gained, "lost": binary.lost}
    if result.periods.by:
        ends = {f"{word.change.first} lacks": binary.gained, f"{word.change.second} lacks": binary.lost}
    return "; ".join(f"{verb} sense {number + 1}" for verb, own in ends.items() for number in own) or "none shown"


def _largest(events: Sequence[Event], senses: int) -> list[Event]:
    """Return the largest rise and the largest fall. Of two senses, one's fall only repeats the other's rise."""
    rise = max(events, key=lambda event: event.difference)
    fall = min(events, key=lambda event: event.difference)
    if rise.difference < 0:
        return [fall]
    return [rise, fall] if fall.difference < 0 and senses > 2 else [rise]


def _describe(event: Event, word: InducedWord) -> str:
    """Return a sentence that gives a sense's shares on both sides of an event."""
    periods = word.periods
    is_after = periods.contrasts[event.period]
    has_uses = word.counts.sum(axis=1) > 0
    names = [periods.name_of(np.flatnonzero(has_uses & (is_after == side)).tolist()) for side in (False, True)]
    before = rough_percent(event.share_before)
    after = rough_percent(event.share_after)
    sense = f"Sense “{word.senses[event.sense].name}”"
    if periods.by:
        return f"{sense} has {after} of the uses in {names[1]}, against {before} in {names[0]}."
    earlier, later = readable_periods(names).values()
    verb = "rose" if event.difference > 0 else "fell"
    return f"{sense} {verb} from {before} of the uses in {earlier} to {after} in {later}."
