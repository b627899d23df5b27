"""The uses to cluster: as many from each period, and within it from each document."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from senseshift.data.types import Usage
from senseshift.data.years import round_periods
from senseshift.index.index import Index
from senseshift.index.period import Period, SampledPeriod

#: With two periods, these are the uses that `change` takes.
_OF_A_CORPUS = 400
#: Clustering holds every pair of a word's uses in memory.
_OF_A_TABLE = 5000
#: Drawn from a corpus without periods, to be dealt out by their years.
_TO_DATE = 20_000


@dataclass(frozen=True)
class Sample:
    """Some uses of each target that has any."""

    words: dict[str, list[Usage]]
    #: By word, the period of each use. "" if it has none.
    dates: dict[str, list[str]]
    #: Oldest first.
    periods: list[str]


def draw_sample(
    periods: Sequence[Period], targets: Sequence[str], max_uses: int | Literal["auto"], seed: int
) -> Sample:
    from_corpus = periods[0].has_text
    if len(periods) == 1:
        periods = _by_year(periods[0], targets, seed)
    if max_uses != "auto":
        limit = max(max_uses // len(periods), 1)
    else:
        limit = max(_OF_A_CORPUS // len(periods), 1) if from_corpus else _OF_A_TABLE
    found = defaultdict(list)
    for period in periods:
        for use in period.uses(targets, limit, seed, spread=True):
            # A word and a phrase may start at one place.
            found[use.lemma].append((replace(use, id=f"{use.lemma}:{use.id}") if from_corpus else use, period.name))
    words = [word for word in targets if word in found]
    return Sample(
        {word: [use for use, _ in found[word]] for word in words},
        {word: [period for _, period in found[word]] for word in words},
        [period.name for period in periods if period.name],
    )


def _by_year(whole: Period, targets: Sequence[str], seed: int) -> list[Period]:
    """Round periods, as a timeline cuts them. They follow the years of all the text, and not those of the targets."""
    if isinstance(whole, Index):
        starts = whole.document_bounds[:-1]
        years = {whole.source(start).year for start in starts[starts < whole.document_bounds[1:]].tolist()}
    else:
        assert isinstance(whole, SampledPeriod)
        years = {use.year for use in whole.usages}
    known = sorted(year for year in years if year is not None)
    spans = round_periods(known[0], known[-1]) if len(known) > 1 else []

    def period_of(year: int | None) -> str:
        return next((str(span) for span in spans if year is not None and year in span), "")

    groups: dict[str, list[Usage]] = {period_of(year): [] for year in (*known, *years)}
    if len(groups) == 1:
        return [replace(whole, name="")]
    for use in whole.uses(targets, _TO_DATE, seed, spread=True):
        groups.setdefault(period_of(use.year), []).append(use)
    return [SampledPeriod(name, tuple(uses)) for name, uses in groups.items()]
