"""Chooses the next use to ask about: one whose turn has come in the random order, or one that a model picks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from senseshift.annotate.classifier import Guesses, Similarities, fit_guesses
from senseshift.annotate.labels import STATUSES, Label, agreed_answers, answers_by_use
from senseshift.annotate.pool import Pool

#: With fewer labelled uses than this, a sense can be neither learned nor tested.
ENOUGH_USES = 10
#: One use in so many is drawn at random: in the mixed queue, and while the person looks for something.
_RANDOM_EVERY_MIXED = 2
_RANDOM_EVERY_SEARCHING = 3
#: In the mixed queue, one pick in so many is a use unlike any so far, which may have a new sense.
_EXPLORING_EVERY = 3

Kind = Literal["mixed", "random", "likely", "earliest", "unlike", "cluster", "disputed"]


@dataclass(frozen=True)
class Request:
    """What a person wants to be shown."""

    kind: Kind = "mixed"
    #: The sense for "likely" and "earliest", the cluster for "cluster", and perhaps one period for "random".
    name: str = ""
    #: The keys of the uses that the person has put off.
    skipped: frozenset[str] = frozenset()
    #: Whether the random order passes over the uses that somebody else has answered.
    only_new: bool = False


class Offer(NamedTuple):
    """A use to ask about, and why."""

    position: int
    #: Any `Kind` but "mixed", or "again" for a use whose answer was just undone.
    reason: str
    #: The sense or the cluster for which it was picked. A use that was drawn at random never has one.
    guess: str = ""


@dataclass(frozen=True)
class Queue:
    """The uses that one person could label next. It keeps no state, so it goes on from any table of labels."""

    pool: Pool
    #: Everybody's labels.
    labels: Sequence[Label]
    annotator: str
    #: None until the uses have been compared. Nothing is picked by a model before that.
    similarities: Similarities | None
    #: The positions in each induced cluster, by its name, with the most typical first. They are guesses, not labels.
    clusters: Mapping[str, Sequence[int]]

    def next(self, request: Request) -> Offer | None:
        """Return the use to show, or None if there is none left."""
        if request.kind == "disputed":
            return self._disputed(request)
        if request.kind == "random":
            return self._random(request, self._turn) or self._random(request, self._turn, even_skipped=True)

        every = _RANDOM_EVERY_MIXED if request.kind == "mixed" else _RANDOM_EVERY_SEARCHING
        cycle, place = divmod(self._turn, every)
        if place == 0:
            offer = self._random(request, cycle) or self._picked(request, cycle)
        else:
            offer = self._picked(request, cycle) or self._random(request, self._turn)
        return offer or self._random(request, cycle, even_skipped=True)

    def _random(self, request: Request, cycle: int, even_skipped: bool = False) -> Offer | None:
        """Return the first unanswered use in the order of one period.

        The periods take turns, whatever the answers were. One whose next use was skipped waits for that use.
        """
        answered = self._answers.keys() if request.only_new else self._own
        waiting = []
        for period, order in self.pool.orders.items():
            if request.kind == "random" and request.name not in ("", period):
                continue
            first = next((position for position in order if position not in answered), None)
            if first is not None and (even_skipped or self.pool.keys[first] not in request.skipped):
                waiting.append(first)
        return Offer(waiting[cycle % len(waiting)], "random") if waiting else None

    def _disputed(self, request: Request) -> Offer | None:
        """Return a use for which this person and another gave different answers."""
        for position in sorted(self._own):
            if len(self._answers[position]) > 1 and self.pool.keys[position] not in request.skipped:
                return Offer(position, "disputed")
        return None

    def _picked(self, request: Request, cycle: int) -> Offer | None:
        """Return a use that nobody has answered, of the kind that is asked for."""
        is_open = np.ones(len(self.pool.uses), bool)
        is_open[list(self._answers)] = False
        is_open[[self.pool.positions[key] for key in request.skipped & self.pool.positions.keys()]] = False
        if not is_open.any():
            return None
        match request.kind:
            case "likely":
                return self._likely(request.name, is_open)
            case "earliest":
                return self._earliest(request.name, is_open)
            case "unlike":
                return self._unlike(is_open)
            case "cluster":
                return self._of_cluster(request.name, is_open)
        return self._most_needed(cycle, is_open)

    def _most_needed(self, cycle: int, is_open: np.ndarray) -> Offer | None:
        """Pick for the mixed queue: first a typical use of each cluster, then uses of rare senses and of new ones."""
        for name, members in self.clusters.items():
            if members[0] not in self._answers and (offer := self._of_cluster(name, is_open)):
                return offer
        counts = Counter(answer for answer in self._agreed.values() if answer not in STATUSES)
        explorations, place = divmod(cycle, _EXPLORING_EVERY)
        if len(counts) < 2 or place == 0:
            return self._unlike(is_open)
        rare = sorted(sense for sense, count in counts.items() if count < ENOUGH_USES)
        wanted = rare or [min(sorted(counts), key=counts.__getitem__)]
        searches = cycle - explorations
        return self._likely(wanted[searches % len(wanted)], is_open)

    def _of_cluster(self, name: str, is_open: np.ndarray) -> Offer | None:
        """Return the most typical open use of an induced cluster."""
        members = self.clusters.get(name, ())
        return next((Offer(position, "cluster", name) for position in members if is_open[position]), None)

    def _likely(self, sense: str, is_open: np.ndarray) -> Offer | None:
        """Return the open use that most probably has a sense. A sense without any label can only be sought afresh."""
        if not self._guesses or sense not in self._guesses.answers:
            return self._unlike(is_open)
        return Offer(_highest(self._guesses.lead_of(sense), is_open), "likely", sense)

    def _earliest(self, sense: str, is_open: np.ndarray) -> Offer | None:
        """Return the earliest open use for which a sense is the model's guess, or else its likeliest one."""
        if self._guesses and sense in self._guesses.answers:
            lead = self._guesses.lead_of(sense)
            periods = {period: number for number, period in enumerate(self.pool.orders)}

            def date_then_lead(position: int) -> tuple[float, int, float]:
                use = self.pool.uses[position]
                return np.inf if use.year is None else use.year, periods[use.period or ""], -lead[position]

            if guessed := np.flatnonzero(is_open & (lead > 0)).tolist():
                return Offer(min(guessed, key=date_then_lead), "earliest", sense)
        return self._likely(sense, is_open)

    def _unlike(self, is_open: np.ndarray) -> Offer | None:
        """Return the open use that is least like any labelled one."""
        return Offer(_highest(-self._guesses.familiarity, is_open), "unlike") if self._guesses else None

    @property
    def _turn(self) -> int:
        """How many uses this person has answered. Skipping does not count, so it cannot get round a random turn."""
        return len(self._own)

    @cached_property
    def _own(self) -> set[int]:
        return {label.position for label in self.labels if label.annotator == self.annotator}

    @cached_property
    def _answers(self) -> dict[int, set[str]]:
        return answers_by_use(self.labels)

    @cached_property
    def _agreed(self) -> dict[int, str]:
        return agreed_answers(self.labels)

    @cached_property
    def _guesses(self) -> Guesses | None:
        return fit_guesses(self.similarities, self._agreed) if self.similarities and self._agreed else None


def _highest(values: np.ndarray, is_open: np.ndarray) -> int:
    """Return the position of the open use with the highest value."""
    return int(np.where(is_open, values, -np.inf).argmax())
