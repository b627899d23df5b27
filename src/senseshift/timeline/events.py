"""Senses that a word gained or lost, and senses that rose or fell."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from senseshift.timeline.contrast import FALSE_DISCOVERY_RATE, ONE_SIDED, Contrast, Findings, testable_senses
from senseshift.timeline.dating import date_change
from senseshift.timeline.word import Word

EVENTS = ("gained", "lost", "rose", "fell")
#: A larger corrected share is not absence, however wide its interval.
_MOST_IF_ABSENT = 0.1
_COLUMNS = [
    *("lemma", "sense", "event", "period", "count_before", "uses_before", "count_after", "uses_after"),
    *("p_value", "absent_high", "q_value", "year", "year_low", "year_high"),
    *("share_before", "share_after", "documents_before", "documents_after"),
]


class Extent(NamedTuple):
    """The outermost years in which a sense is taken as right, plotted or not, and its outermost periods by number."""

    first_year: float = np.inf
    last_year: float = -np.inf
    first_period: float = np.inf
    last_period: float = -np.inf


@dataclass(frozen=True)
class _Trend:
    """The hypothesis that one sense became commoner (direction 1) or rarer (direction -1) at some cut."""

    word: Word
    sense: int
    direction: int
    #: The test of each cut, by the number of the period that follows it.
    by_cut: Mapping[int, Contrast]

    @property
    def best_cut(self) -> int:
        """The cut with the smallest p-value."""
        return min(self.by_cut, key=lambda cut: self.by_cut[cut].p_value(self.sense, self.direction))

    def p_value(self, cut: int) -> float:
        """Return a cut's p-value, with Bonferroni's correction for the other cuts that were tried."""
        return min(self.by_cut[cut].p_value(self.sense, self.direction) * len(self.by_cut), 1.0)

    def is_clear(self, cut: int, start: int, stop: int) -> bool:
        """Tell whether the trend shows at a cut among only the periods from `start` up to `stop`."""
        contrast = Contrast.test(self.word, range(start, cut), range(cut, stop))
        return contrast.p_value(self.sense, self.direction) < ONE_SIDED and contrast.holds(self.sense)


def labelled_extents(uses: pd.DataFrame) -> dict[tuple[str, str], Extent]:
    """Return the extent of each lemma's senses among the uses that have a label."""
    places = pd.DataFrame({"year": uses["year"], "period": uses["period"].cat.codes.where(uses["period"].notna())})
    ends = places.groupby([uses["lemma"], uses["label"]], observed=True).agg(["min", "max"])
    ends = ends.fillna(dict(zip(ends.columns, Extent(), strict=True)))
    return {key: Extent(*row) for key, row in zip(ends.index, ends.to_numpy(), strict=True)}


def events_of(words: Sequence[Word], min_uses: int, extents: Mapping[tuple[str, str], Extent]) -> Findings:
    """Return the events of all words that hold at a false discovery rate of 5%, by Benjamini and Hochberg's rule."""
    trends = []
    untold = set()
    for word in words:
        by_cut = _tested_cuts(word)
        if word.has_documents and all(contrast.has_too_few_documents for contrast in by_cut.values()):
            untold.add(word.lemma)
        senses = testable_senses(word) if by_cut else []
        trends += [_Trend(word, sense, direction, by_cut) for sense in senses for direction in (1, -1)]
    p_values = np.sort([trend.p_value(trend.best_cut) for trend in trends])
    q_values = scipy.stats.false_discovery_control(p_values) if trends else p_values

    def q_value(p: float) -> float:
        """Return the q-value of any cut's p-value: that of the next larger one that was counted, or its own."""
        rank = p_values.searchsorted(p, "right")
        return min(p * len(p_values) / rank, *q_values[rank : rank + 1], 1.0)

    rows = []
    for trend in trends:
        if q_value(trend.p_value(trend.best_cut)) >= FALSE_DISCOVERY_RATE:
            continue
        if trend.by_cut[trend.best_cut].has_too_few_documents:
            untold.add(trend.word.lemma)
            continue
        cuts = [
            cut
            for cut, contrast in trend.by_cut.items()
            if q_value(trend.p_value(cut)) < FALSE_DISCOVERY_RATE and not contrast.has_too_few_documents
        ]
        extent = extents.get((trend.word.lemma, trend.word.senses[trend.sense]), Extent())
        for event, cut, span in _events(trend, cuts, extent):
            if trend.by_cut[cut].fewest_uses >= min_uses:
                p = trend.p_value(cut)
                rows.append(_described(trend, event, cut, span, extent) | {"p_value": p, "q_value": q_value(p)})
    whole = dict.fromkeys(("year", "year_low", "year_high", "documents_before", "documents_after"), "Int64")
    table = pd.DataFrame(rows, columns=_COLUMNS).astype(whole)
    return Findings(table, sorted(untold - set(table["lemma"])))


def _tested_cuts(word: Word) -> dict[int, Contrast]:
    """Test every cut that has two documents on each side, and return the tests by the period that follows the cut."""
    end = len(word.periods)
    cuts = np.flatnonzero(word.totals)[1:].tolist()
    contrasts = {cut: Contrast.test(word, range(cut), range(cut, end)) for cut in cuts}
    return {cut: contrast for cut, contrast in contrasts.items() if contrast.fewest_documents > 1}


def _events(trend: _Trend, cuts: list[int], extent: Extent) -> Iterator[tuple[str, int, tuple[int, int]]]:
    """Name what a significant trend was. Yields each event with its cut, and with the range of periods that dates it.

    The best cut is a gain if the sense is absent before it. A sense that appears earlier rose, and is gained as well
    only if its appearance is clear without the rise. Losses mirror that.
    """
    sense = trend.sense
    end = len(trend.word.periods)
    appears, moves = ("gained", "rose") if trend.direction == 1 else ("lost", "fell")
    best = trend.best_cut
    # Another cut might hold where the best one does not, but it would give a wrong date.
    if not trend.by_cut[best].holds(sense):
        return
    edge = _edge_of_absence(trend, best, extent)
    if edge == best:
        yield appears, best, (0, end)
        return
    if edge in cuts:
        with_absence, without_absence = ((0, best), (edge, end)) if trend.direction == 1 else ((best, end), (0, edge))
        if trend.is_clear(edge, *with_absence):
            yield appears, edge, with_absence
            if trend.is_clear(best, *without_absence):
                yield moves, best, without_absence
            return
    yield moves, best, (0, end)


def _edge_of_absence(trend: _Trend, best: int, extent: Extent) -> int | None:
    """Return the cut nearest to the best one, beyond which the sense is absent from every period, if there is one."""
    word = trend.word
    sense = trend.sense
    shows = (word.labelled[:, sense] > 0) | (word.intervals[0][:, sense] > 0) | word.is_withheld[:, sense]
    outwards = sorted(
        (cut for cut in trend.by_cut if trend.direction * (best - cut) >= 0), reverse=trend.direction == 1
    )
    for cut in outwards:
        earlier_years = word.uses.year[word.uses.period < cut]
        later_years = word.uses.year[word.uses.period >= cut]
        # A person's label counts even where it is not plotted, as in a year between two periods.
        if trend.direction == 1:
            absent = slice(cut)
            is_contradicted = extent.first_year < later_years.min() or extent.first_period < cut
        else:
            absent = slice(cut, None)
            is_contradicted = extent.last_year > earlier_years.max() or extent.last_period >= cut
        share = word.corrected[absent, sense].sum() / word.totals[absent].sum()
        if not (is_contradicted or shows[absent].any() or share > _MOST_IF_ABSENT):
            return cut
    return None


def _described(trend: _Trend, event: str, cut: int, span: tuple[int, int], extent: Extent) -> dict[str, object]:
    """Return an event's row, without its p-value. Counts and shares are of all periods before the cut, and after it."""
    word = trend.word
    sense = trend.sense
    contrast = trend.by_cut[cut]
    row: dict[str, object] = {"lemma": word.lemma, "sense": word.senses[sense], "event": event}
    row["period"] = word.periods[cut]
    row |= contrast.counts_of(sense, ("before", "after"))
    is_at_edge = event in ("gained", "lost")
    if is_at_edge:
        row["absent_high"] = contrast.sides.intervals[1][int(event == "lost"), sense]
    near = _possible_years(word, sense, event, cut, extent)
    sides = word.sides(range(span[0], cut), range(cut, span[1]))
    if dating := date_change(sides, sense, trend.direction, near, is_at_edge):
        row |= {"year": dating.year, "year_low": dating.low, "year_high": dating.high}
    return row


def _possible_years(word: Word, sense: int, event: str, cut: int, extent: Extent) -> tuple[float, float]:
    """Return the range in which an event's year may lie: the periods beside its cut, and no label's wrong side."""
    previous = np.flatnonzero(word.totals[:cut])[-1]
    earlier, later = (word.uses.year[word.uses.period == period] for period in (previous, cut))
    if event in ("rose", "fell"):
        return earlier.min(), later.max()
    # Without a model, every use of the sense is taken as right, an induced one too.
    own = np.empty(0) if word.guesses else word.uses.year[word.uses.sense == sense]
    first = own.min(initial=extent.first_year)
    last = own.max(initial=extent.last_year)
    if event == "gained":
        return (later.min(), min(first, later.max())) if word.guesses else (first, first)
    if word.guesses:
        return max(last + 1, earlier.min()), later.min()
    return last + 1, word.uses.year.min(initial=later.min(), where=word.uses.year > last)
