"""Tests which senses rose or fell, or are commoner in one group, in a way that allows for the number of words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from senseshift.induce.clustering import UNASSIGNED
from senseshift.induce.word import InducedWord
from senseshift.stats.permutation import permutation_p_values

#: The share of the listed events that may be chance.
FALSE_DISCOVERY_RATE = 0.05


@dataclass(frozen=True)
class Event:
    """A sense whose share differs between some periods and the rest."""

    lemma: str
    #: The sense's position among its word's senses.
    sense: int
    #: The first period after the cut, or the group that is set against the others.
    period: str
    #: The sense's share of the uses before the cut, or in the other groups.
    share_before: float
    #: Its share from the cut on, or in the group.
    share_after: float
    #: It allows for both directions, and for all the cuts that were tried.
    p_value: float
    #: The false discovery rate at which it is listed, among the senses of all words.
    q_value: float = 1

    @property
    def difference(self) -> float:
        """How much the share rose. It is negative for a fall."""
        return self.share_after - self.share_before


def find_events(words: Sequence[InducedWord]) -> list[Event]:
    """Return the senses whose shares differ at a false discovery rate of 5%, by Benjamini and Hochberg's rule."""
    tested = [list(_test_senses(word)) for word in words]
    events = [event for own in tested for event in own]
    # A word with one sense was searched too: the periods would have split it if they had differed.
    p_values = np.append([event.p_value for event in events], np.ones(tested.count([])))
    q_values = scipy.stats.false_discovery_control(p_values)
    found = (replace(event, q_value=float(q_value)) for event, q_value in zip(events, q_values, strict=False))
    return [event for event in found if event.q_value <= FALSE_DISCOVERY_RATE]


def _test_senses(word: InducedWord) -> Iterator[Event]:
    """Test each sense of a word at every contrast by permuting the units, and yield it at its clearest one."""
    if len(word.senses) < 2:
        return
    rows = np.flatnonzero(word.labels != UNASSIGNED)
    origins = word.origins.take(rows)
    members = np.eye(len(word.senses))[word.labels[rows]]
    contrasts = origins.sides()
    if not contrasts:
        return
    tests = {name: contrast_p_values(members, origins.unit, sides) for name, sides in contrasts.items()}
    for number, sense in enumerate(word.senses):
        period = min(tests, key=lambda name: tests[name][1][number])
        direction, one_sided = (values[number] for values in tests[period])
        is_after = origins.periods.contrasts[period][origins.period]
        before, after = (members[(origins.period >= 0) & (is_after == side), number].mean() for side in (False, True))
        # A split was only made because the periods differed, so its senses cannot be surer than that difference.
        p_value = max(min(2 * len(tests) * one_sided, 1), sense.split_p_value)
        # The units may go one way and the uses the other, if a few units have most of the uses.
        yield Event(word.lemma, number, period, before, after, p_value if direction * (after - before) > 0 else 1)


def contrast_p_values(members: np.ndarray, unit: np.ndarray, sides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each sense's direction and one-sided p-value, from the uses × senses of 0 and 1 and each use's side."""
    is_counted = ~np.isnan(sides)
    _, first, unit, sizes = np.unique(unit[is_counted], return_index=True, return_inverse=True, return_counts=True)
    counts = np.zeros((len(sizes), members.shape[1]))
    np.add.at(counts, unit, members[is_counted])
    shares = counts / sizes[:, None]
    # A unit with many uses tells more than one with a single use, but its uses are alike: it weighs twice at most.
    weights = 2 * sizes / (sizes + 1)
    excesses = weights[:, None] * (shares - np.average(shares, axis=0, weights=weights))
    return permutation_p_values(excesses, sides[is_counted][first] == 1)
