"""The uses to cluster: as many from each period, and within it from each document."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import pandas as pd

from senseshift.corpus.index import Index
from senseshift.corpus.period import Period
from senseshift.corpus.units import PASSAGES, is_undivided
from senseshift.data.periods import AssignedPeriods, assign_periods
from senseshift.data.types import Usage, UsageSample
from senseshift.index.period import counts_side_by_side
from senseshift.induce.periods import Periods

#: So many uses of a word are drawn from a corpus by default. With two periods, they are those that `change` takes.
_OF_A_CORPUS = 400
#: At most so many are taken from a table by default. Clustering holds every pair of them, which takes about 1 GB.
_OF_A_TABLE = 5000
#: So many are first drawn from a corpus without periods, to be dealt out by their documents.
_TO_DATE = 20_000
#: Of a word that stands in so many works, a round period takes at most 1 in so many of the uses for each of its works.
_MANY_WORKS = 20


def draw_sample(
    periods: Sequence[Period], targets: Sequence[str], max_uses: int | Literal["auto"], seed: int
) -> list[UsageSample]:
    """Draw up to `max_uses` uses of each target, evenly from the periods, and return them period by period.

    By default a table's word is taken whole, unless it is very large. Data that comes as one period is first cut into
    several by `assign_periods`. Uses that are in no period come in a sample whose name is empty.
    """
    from_corpus = isinstance(periods[0], Index)
    by_default = _OF_A_CORPUS if from_corpus else _OF_A_TABLE
    total = by_default if max_uses == "auto" else max_uses
    if len(periods) == 1:
        periods = _cut(periods[0], targets, seed)
        if from_corpus and len(periods) > 1:
            return _draw_from_round(periods, total, seed)
    if max_uses == "auto" and not from_corpus:
        sizes = counts_side_by_side(periods).reindex(list(dict.fromkeys(targets)), fill_value=0)
        limits = {word: _limit_within(total, counts.tolist()) for word, counts in sizes.iterrows()}
    else:
        limits = dict.fromkeys(targets, max(total // len(periods), 1))
    words_by_limit = defaultdict(list)
    for word, limit in limits.items():
        words_by_limit[limit].append(word)

    samples = []
    for period in periods:
        drawn = (use for limit, words in words_by_limit.items() for use in _draw(period, words, limit, seed))
        samples.append(UsageSample(period.name, tuple(replace(use, period=period.name) for use in drawn)))
    return samples


def uses_beyond(sampled: Mapping[str, Sequence[Usage]], periods: Sequence[Period], seed: int) -> list[UsageSample]:
    """Return the ready uses of the sampled words that the sample lacks, in the periods that `draw_sample` makes."""
    if len(periods) == 1:
        periods = _cut(periods[0], list(sampled), seed)
    drawn = {(word, use.period, use.id) for word, uses in sampled.items() for use in uses}
    samples = []
    for period in periods:
        uses = (replace(use, period=period.name) for use in period.uses(list(sampled), None, seed))
        rest = tuple(use for use in uses if (use.lemma, use.period, use.id) not in drawn)
        samples.append(UsageSample(period.name, rest))
    return samples


def periods_of(periods: Sequence[Period], sample: Sequence[UsageSample], by: str | None) -> Periods:
    """Return the periods or groups of the sample that `draw_sample` drew from these periods."""
    are_round = len(periods) == 1 and len(sample) > 1 and _assigned(periods[0]).basis == "round"
    return Periods([period.name for period in sample if period.name], are_round, by)


def uses_by_word(samples: Sequence[UsageSample], targets: Sequence[str]) -> dict[str, list[Usage]]:
    """Return the uses of each target that has any, period by period. Each use names its own period."""
    found = defaultdict(list)
    for sample in samples:
        for use in sample.usages:
            found[use.lemma].append(use)
    return {word: found[word] for word in targets if word in found}


def notes_on_cutting(periods: Sequence[Period]) -> tuple[str, ...]:
    """Return what the user should know of how `draw_sample` cuts data that comes as one period."""
    return _assigned(periods[0]).notes if len(periods) == 1 else ()


def _draw(period: Period, words: Sequence[str], limit: int, seed: int) -> list[Usage]:
    """Draw up to `limit` uses of each word evenly from a period's documents, and leave out those from copies.

    In one undivided file, the long passage that a use stands in becomes its unit.
    """
    if isinstance(period, Index) and is_undivided(period):
        length = len(period.tokens)
        return [
            replace(use, metadata={**use.metadata, "unit": f"{period.name} part {use.token * PASSAGES // length + 1}"})
            for use in period.uses(words, limit, seed, spread=True)
        ]
    return [use for use in period.uses(words, limit, seed, spread=True) if "copy_of" not in use.metadata]


def _draw_from_round(periods: Sequence[Period], total: int, seed: int) -> list[UsageSample]:
    """Draw up to `total` uses of each word from the round periods into which its uses in a corpus were dealt.

    Nobody chose these periods, and one of them may hold a single book. So what a period cannot give goes to the others.
    """
    samples = [period for period in periods if isinstance(period, UsageSample)]
    words = list(dict.fromkeys(use.lemma for sample in samples for use in sample.usages))
    available = [uses_by_word([sample], words) for sample in samples]
    drawn: list[list[Usage]] = [[] for _ in samples]
    for word in words:
        own = [uses.get(word, []) for uses in available]
        works = [len({use.metadata.get("work") or use.document for use in uses}) for uses in own]
        from_one_work = math.ceil(total / _MANY_WORKS) if sum(works) >= _MANY_WORKS else total
        sizes = [min(len(uses), count * from_one_work) for uses, count in zip(own, works, strict=True)]
        limit = _limit_within(total, sizes)
        for kept, uses, size in zip(drawn, own, sizes, strict=True):
            kept += UsageSample("", tuple(uses)).uses([word], min(size, limit), seed, spread=True)
    return [
        UsageSample(sample.name, tuple(replace(use, period=sample.name) for use in uses))
        for sample, uses in zip(samples, drawn, strict=True)
    ]


def _limit_within(total: int, sizes: Sequence[int]) -> int:
    """Return the most uses to take from a period, for `total` in all. What a small period lacks goes to the others."""
    left = total
    for done, size in enumerate(sorted(sizes)):
        share = left // (len(sizes) - done)
        if size > share:
            return max(share, 1)
        left -= size
    return total


def _assigned(whole: Period) -> AssignedPeriods:
    """Return the period of each document of a corpus, or of each use of a table, whatever the targets are."""
    if isinstance(whole, Index):
        return assign_periods(whole.documents)
    return assign_periods(pd.DataFrame({"year": [use.year for use in whole.usages]}))


def _cut(whole: Period, targets: Sequence[str], seed: int) -> list[Period]:
    """Cut data into the periods that have any text. Where that gives only one, return the data without a name."""
    column = _assigned(whole).column.remove_unused_categories()
    if len(column.categories) < 2:
        return [replace(whole, name="")]
    if column.isna().any():
        column = column.add_categories("").fillna("")
    names = column.tolist()
    groups: dict[str, list[Usage]] = {name: [] for name in column.categories}
    if isinstance(whole, Index):
        for quotation in whole.uses(targets, _TO_DATE, seed, spread=True):
            if "copy_of" not in quotation.metadata:
                groups[names[quotation.document_row]].append(quotation)
    else:
        for use, name in zip(whole.usages, names, strict=True):
            groups[name].append(use)
    return [UsageSample(name, tuple(uses)) for name, uses in groups.items()]
