"""How far a stage of work has come, and how long the rest will take."""

import bisect
import threading
from typing import NamedTuple


class _Mark(NamedTuple):
    """How much was done so many seconds after the start."""

    seconds: float
    done: float


class Pace:
    """Follows the progress of one stage of work. Its caller gives the time, in seconds on any one clock."""

    def __init__(self, total: float | None, now: float) -> None:
        self._total = total
        self._start = now
        #: The start, and then the last step of each second that had any.
        self._marks = [_Mark(0, 0)]
        self._lock = threading.Lock()

    def advance(self, amount: float, now: float) -> None:
        """Count a step of the work. Any thread may call it."""
        with self._lock:
            last = self._marks[-1]
            mark = _Mark(now - self._start, last.done + amount)
            if len(self._marks) > 1 and int(mark.seconds) == int(last.seconds):
                self._marks.pop()
            self._marks.append(mark)

    def described(self, now: float) -> str:
        """Say how long the stage has run and, as far as they are known, the share that is done and the time left."""
        elapsed = now - self._start
        with self._lock:
            done = self._marks[-1].done
            left = self._seconds_left(elapsed)
        if not (self._total and done > 0):
            return f"still working after {_duration(elapsed)}."
        percent = min(int(100 * done / self._total), 100)
        estimate = "" if left is None else f", about {_duration(left)} left"
        return f"{percent}% after {_duration(elapsed)}{estimate}."

    def _seconds_left(self, elapsed: float) -> float | None:
        """Estimate the time left from the later half of the time so far, or return None if that shows no progress.

        The start would mislead, with its loading and its cached work.
        """
        last = self._marks[-1]
        recent = bisect.bisect_left(self._marks, elapsed / 2, key=lambda mark: mark.seconds)
        first = self._marks[min(recent, len(self._marks) - 2)]
        if not self._total or last.seconds < elapsed / 2 or not first.done < last.done < self._total:
            return None
        seconds_each = (last.seconds - first.seconds) / (last.done - first.done)
        return (self._total - last.done) * seconds_each - (elapsed - last.seconds)


def _duration(seconds: float) -> str:
    """Write a duration in whole minutes, and hours if it has any. It is at least one minute."""
    hours, minutes = divmod(max(round(seconds / 60), 1), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
