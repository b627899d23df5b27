"""Says what a run found, and how far to trust it, in the sentences that open the terminal's summary and the page."""

from senseshift.change.frequency_effect import MIN_WORDS
from senseshift.change.listing import ranked
from senseshift.change.noise.threshold import HAS_DIGITS, NoiseCut
from senseshift.change.report.terms import terms_of
from senseshift.change.result import ChangeResult
from senseshift.data.units import ENOUGH_UNITS
from senseshift.errors import first_few
from senseshift.report.render.tables import number

#: If no word stands in so many documents of each period, the reader is told that the test is weak.
_FEW_DOCUMENTS = 10
#: If a larger share of the frequent words could not be tested, the reader is told.
_MANY_UNTESTED = 0.1
#: How the verdict speaks of each population that a relative threshold can come from.
_POPULATIONS = {
    "vocabulary": "the scores of the whole shared vocabulary",
    "targets": "the scores of the targets",
    "frequent": "the scores of the frequent words",
    "random words": "the scores of words drawn at random",
    "stop list": "the scores of the words on the stop list",
    "most frequent words": "the scores of the most frequent words",
}


def verdict(result: ChangeResult) -> str:
    """Return the sentences that say how many words changed, and by what kind of threshold or test."""
    terms = terms_of(result)
    threshold = result.threshold
    scored = result.scores.dropna(subset="score")
    changed = int(scored.changed.sum())
    targets = scored[scored.is_target == 1]
    if result.too_few_works:
        return (
            f"{terms.opening}, there are too few works to tell: the test needs {ENOUGH_UNITS} on each side. The "
            f"{len(scored):,} scored words are ranked, and none is flagged, since one book's habits would pass for "
            f"a {terms.change}."
        )
    count = f"{changed:,} of the {len(scored):,} scored words"
    if 0 < len(targets) < len(scored):
        count += f", and {int(targets.changed.sum())} of the {len(targets)} targets,"
    if threshold.column == "score":
        reached = f"{terms.opening}, {count} reached the threshold of {number(threshold.value)}."
        if threshold.population not in _POPULATIONS:
            return f"{reached} That is no test against chance."
        rule = "The data allows no test, so mean_std stands in" if threshold.stands_in else "The threshold is relative"
        marks = "as differing, even if nothing differs" if result.by else "as changed, even if nothing changed"
        return (
            f"{rule}: it marks the top of any ranking {marks}. {reached} "
            f"It comes from {_POPULATIONS[threshold.population]}."
        )
    test = f"between {threshold.units}, and stands out in size" if threshold.units else f"in shuffled {terms.side}s"
    if changed:
        return (
            f"{terms.opening}, {count} {terms.changed_plural}. The use of each differs {terms.between_sides} by more "
            f"than it does {test}."
        )
    return (
        f"{terms.opening}, no word {terms.changed}, as far as this data can show. None of the {len(scored):,} scored "
        f"words {'both differs' if threshold.units else 'differs'} {terms.between_sides} by more than it does {test}."
    )


def caveats(result: ChangeResult) -> list[str]:
    """Return a warning for each weakness of a result, such as rare words, unscored targets or too few documents."""
    found = []
    terms = terms_of(result)
    threshold = result.threshold
    scored = result.scores.dropna(subset="score")
    targets = result.scores[result.scores.is_target == 1]
    changed = scored[scored.changed == 1]
    if rare := ranked(changed[changed[["count_old", "count_new"]].min(axis=1) < result.min_uses]).word.tolist():
        found.append(
            f"Of the {terms.changed_words}, {len(rare):,} had under {result.min_uses} uses {terms.on_one_side}, which "
            f"is little to go by: {first_few(rare, 5)}."
        )
    if unscored := targets.word[targets.score.isna()].tolist():
        wrong = " Each counts as wrong in accuracy and F1." if result.gold.binary else ""
        found.append(
            f"{len(unscored)} of the {len(targets)} targets had too few uses or documents {terms.on_one_side} to be "
            f"scored: {first_few(unscored)}.{wrong}"
        )
    if result.too_few_works:
        return found
    if threshold.units:
        untested = scored[scored.p_value.isna() & (scored.reason != HAS_DIGITS)]
        listed = result.discoveries
        if words := untested.word[untested.is_target == 1].tolist():
            found.append(f"These targets stand in too few {threshold.units} to be tested: {first_few(words)}.")
        if len(untested) > len(words) and (changed.empty or listed.p_value.isna().mean() > _MANY_UNTESTED):
            found.append(f"{len(untested):,} of the scored words stand in too few {threshold.units} to be tested.")
    if isinstance(threshold, NoiseCut) and threshold.level:
        if doubtful := ranked(changed[changed.q_value > threshold.false_discovery_rate]).word.tolist():
            found.append(
                f"Each target is judged alone, at p ≤ {threshold.level:g}. These would fail a test that allows for the "
                f"number of targets, and may be chance: {first_few(doubtful)}."
            )
    elif threshold.population == "targets" and len(targets.dropna(subset="score")) < MIN_WORDS:
        found.append("A threshold drawn from so few targets means little. Read the scores, or add stable words.")
    if threshold.units in ("passages", "uses"):
        found.append(
            f"No works are told apart in a {terms.side}, so the test compares {threshold.units}. That is too lenient "
            "where several come from one book. If you can, give each text a file or a name of its own."
        )
    elif threshold.units and scored[["documents_old", "documents_new"]].max().min() < _FEW_DOCUMENTS:
        found.append(
            f"No word stands in {_FEW_DOCUMENTS} documents of each {terms.side}, so the test can miss even a large "
            f"{terms.change}."
        )
    if threshold.column == "q_value" and changed.empty and not result.control.kind:
        found.append(
            f"A few {terms.changed_words} among many can go unnoticed. A larger threshold.shuffles makes the test "
            "finer."
        )
    return found
