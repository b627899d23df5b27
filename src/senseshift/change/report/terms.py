"""The words in which a run speaks of what it compares: periods, the two sides of a year, or groups of texts."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from senseshift.change import verdicts
from senseshift.change.noise.uses import ORDINARY_WORDS, OWN_USES
from senseshift.change.result import ChangeResult
from senseshift.report.render.periods import readable_years


@dataclass(frozen=True)
class Terms:
    """A run's own words for its comparison. Every sentence, heading and label takes them from here."""

    #: What is compared, to open a sentence with, as in "From 1840-1869 to 1895-1920".
    opening: str
    #: The names of the two sides that the score compares, to follow a count, as in "in 1840-1869" or "before".
    ends: tuple[str, str]
    #: The same for the two periods that the new words and the spellings compare. In a search they are others.
    outer_ends: tuple[str, str]
    #: Where a word needs its uses, as in "in each period".
    on_each_side: str
    #: The heading over the words that the first side lacks, and over those that the last lacks, by their `event`.
    events: Mapping[str, str]
    #: Whether years are written with their era, as they are if any lies before the common era.
    has_eras: bool
    #: Where a word lacks its uses.
    on_one_side: str = "in a period"
    between_sides: str = "between the periods"
    side: str = "period"
    #: The noun, and the verb after one word and after several.
    change: str = "change"
    changed: str = "changed"
    changed_plural: str = "changed"
    #: What the words that passed are called, and the label of one that did not in gold.
    changed_words: str = "changed words"
    unchanged: str = "unchanged"
    #: The verdicts that the reader sees in other words than `scores.tsv` has.
    labels: Mapping[str, str] = field(default_factory=dict)

    def label(self, verdict: str) -> str:
        """Return a verdict as the reader sees it."""
        return self.labels.get(verdict, verdict)

    def lacking(self, event: str) -> str:
        """Name the side that all but lacks a word of `turnover.tsv` with this event, as in "in 1840-1869"."""
        return self.outer_ends[0 if event == "appeared" else 1]

    def years(self, first: float, last: float | None = None) -> str:
        """Write a year, or a span of years."""
        return readable_years(int(first), int(first if last is None else last), self.has_eras)


def terms_of(result: ChangeResult) -> Terms:
    """Return the words in which a result's comparison is spoken of."""
    first = result.periods[0]
    last = result.periods[-1]
    outer = result.turnover_periods or result.periods
    has_two = len(result.periods) == 2
    terms = Terms(
        opening=f"From {first} to {last}",
        ends=(f"in {first}", f"in {last}"),
        outer_ends=(f"in {outer[0]}", f"in {outer[-1]}"),
        on_each_side="in each period" if has_two else "in the first and the last period",
        on_one_side="in a period" if has_two else "in the first or the last period",
        events={"appeared": "New words", "vanished": "Vanished words"},
        has_eras=result.searched.first < 0 if result.searched else "BCE" in first,
    )
    if result.searched:
        return replace(
            terms,
            opening=f"From {terms.years(result.searched.first)} to {terms.years(result.searched.last)}",
            ends=("before", "after"),
            on_each_side="on each side of their year",
            on_one_side="on one side of their year",
            between_sides="between earlier and later years",
            side="side",
        )
    if result.by:
        return replace(
            terms,
            opening=f"Between {first} and {last} (by {result.by})",
            on_each_side=f"in both {first} and {last}",
            on_one_side=f"in {first} or in {last}",
            events={
                "appeared": f"Words of {last} that {first} all but lacks",
                "vanished": f"Words of {first} that {last} all but lacks",
            },
            between_sides="between the groups",
            side="group",
            change="difference",
            changed="differs",
            changed_plural="differ",
            changed_words="words that differ",
            unchanged="alike",
            labels={verdicts.CHANGED: "differs", verdicts.SMALL_CHANGE: "small difference"},
        )
    return terms


def explanations(result: ChangeResult, terms: Terms) -> dict[str, str]:
    """Return what each verdict says about a word, in a sentence or two, by the verdict as `scores.tsv` has it."""
    units = result.threshold.units
    noise = f"it does between {units} anyway" if units else f"it does in shuffled {terms.side}s"
    still = "It may differ all the same" if result.by else "It may have changed all the same"
    changed = f"Its use differs {terms.between_sides} by more than {noise}."
    if result.threshold.column == "score":
        changed = "Its score reaches the threshold, which is no test against chance."
    too_few_works = "Its uses stand in too few different texts to be tested. That says nothing either way."
    if result.too_few_works:
        too_few_works = f"A {terms.side} has too few works for any test. That says nothing either way."
    small = "does not stand out among words of like frequency"
    if result.threshold.population in (ORDINARY_WORDS, OWN_USES):
        small = "by less than the least size"
    return {
        verdicts.CHANGED: changed,
        verdicts.SMALL_CHANGE: (f"Its use differs {terms.between_sides} by more than chance, but {small}."),
        verdicts.NO_CLEAR_EVIDENCE: (
            f"Its use does not clearly differ {terms.between_sides} by more than {noise}. {still}: these texts "
            "cannot show it."
        ),
        verdicts.BELOW_THRESHOLD: f"Its score is under the threshold, which is no test against chance. {still}.",
        verdicts.TOO_FEW_USES: (
            f"Words with under {result.min_uses} uses {terms.on_one_side} give too little to go by. {still}."
        ),
        verdicts.TOO_FEW_WORKS: too_few_works,
        verdicts.HAS_DIGITS: "A token with digits is judged only if it is a target.",
        verdicts.NOT_SCORED: "The model gave it no score. Some models score only the targets.",
    }
