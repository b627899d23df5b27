"""The uses to cluster: as many from each period, and within it from each document."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from senseshift.corpus.index import Index
from senseshift.corpus.period import Period, SampledPeriod
from senseshift.data.types import Usage
from senseshift.data.years import round_periods
from senseshift.index.period import counts_side_by_side

#: With two periods, these are the uses that `change` takes.
_OF_A_CORPUS = 400
#: Of one word, over all periods. Clustering holds every pair of them in memory, which takes about 1 GB.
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
    """Draw up to `max_uses` uses of each target. By default a table's word is taken whole, unless it is very large."""
    from_corpus = periods[0].has_text
    if len(periods) == 1:
        periods = _by_year(periods[0], targets, seed)
    if max_uses == "auto" and not from_corpus:
        sizes = counts_side_by_side(periods).reindex(list(dict.fromkeys(targets)), fill_value=0)
        limits = {word: _limit_within(_OF_A_TABLE, counts.tolist()) for word, counts in sizes.iterrows()}
    else:
        total = _OF_A_CORPUS if max_uses == "auto" else max_uses
        limits = dict.fromkeys(targets, max(total // len(periods), 1))
    found = defaultdict(list)
    for period, limit in itertools.product(periods, set(limits.values())):
        for use in period.uses([word for word in limits if limits[word] == limit], limit, seed, spread=True):
            # A word and a phrase may start at one place.
            found[use.lemma].append((replace(use, id=f"{use.lemma}:{use.id}") if from_corpus else use, period.name))
    words = [word for word in targets if word in found]
    return Sample(
        {word: [use for use, _ in found[word]] for word in words},
        {word: [period for _, period in found[word]] for word in words},
        [period.name for period in periods if period.name],
    )


def _limit_within(total: int, sizes: Sequence[int]) -> int:
    """Return the most uses to take from a period, for `total` in all. What a small period lacks goes to the others."""
    left = total
    for done, size in enumerate(sorted(sizes)):
        share = left // (len(sizes) - done)
        if size > share:
            return max(share, 1)
        left -= size
    return total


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
    for use in whole.uses(targets, _TO_DATE if whole.has_text else None, seed, spread=True):
        groups.setdefault(period_of(use.year), []).append(use)
    return [SampledPeriod(name, tuple(uses)) for name, uses in groups.items()]
