"""Messages, tables and progress bars."""

import os
import threading
import time
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress

from rich import box
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from senseshift.pace import Pace

_SECONDS_BETWEEN_LINES = 60.0


class _Console(Console):
    """A console that prints users' text as it is, and outlives its reader."""

    def __init__(self, stderr: bool) -> None:
        # Markup and emoji codes are off because users' words pass through: "[b]" is a word.
        super().__init__(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=stderr)

    def on_broken_pipe(self) -> None:
        """Discard all further output, since a reader such as `head` has seen enough. rich would end the process."""
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


_messages = _Console(stderr=True)
_bars = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    TaskProgressColumn(),
    TimeRemainingColumn(),
    console=_messages,
    transient=True,
    redirect_stdout=False,
)
_bars_lock = threading.Lock()
#: When the last message was printed.
_last_said = time.monotonic()


def say(message: str) -> None:
    """Report progress or trouble on stderr. Results go to stdout."""
    global _last_said
    _last_said = time.monotonic()
    _messages.print(message)


def print_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[object]], bold: Container[tuple[int, int]] = ()
) -> None:
    """Print a table under a title on stdout. `bold` has the row and column of any cells that stand out."""
    table = Table(*header, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for number, row in enumerate(rows):
        styles = ("bold" if (number, column) in bold else "" for column in range(len(row)))
        table.add_row(*map(Text, map(cell_text, row), styles))
    console = _Console(stderr=False)
    if not console.is_terminal:
        console.width = 1000  # a log file has no edge to fold at
    console.print(f"\n{title}", style="bold", soft_wrap=True)
    console.print(table)


def print_aligned(lines: Sequence[tuple[str, str, str, str]]) -> None:
    """Print concordance lines with their keywords below each other.

    Each line is given as its place in the corpus, its left context, its keyword and its right context.
    """
    console = _Console(stderr=False)
    place_width = _column_width(place for place, _, _, _ in lines)
    key_width = _column_width(key for _, _, key, _ in lines)
    width = console.width if console.is_terminal else 160
    side = max((width - place_width - key_width - 2) // 2, 10)
    bold = "\033[1m{}\033[0m" if console.is_terminal and console.color_system else "{}"
    for place, left, key, right in lines:
        place = set_cell_size(place[-place_width:], place_width)
        left = set_cell_size(left[::-1][:side], side)[::-1]
        print(f"{place}  {left}{bold.format(key)}{set_cell_size(right[:side], side).rstrip()}")


def _column_width(cells: Iterable[str]) -> int:
    return min(max(map(cell_len, cells), default=0), 32)


def cell_text(value: object) -> str:
    """Return a value as a table shows it: a float to four digits, and a missing value as nothing."""
    if value is None or value != value:
        return ""
    return f"{value:.4g}" if isinstance(value, float) else str(value)


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show how a stage of work gets on, and yield a function that advances it, from any thread.

    A terminal gets a bar. A log file gets one line at the start, and then one a minute with the time left.
    """
    shown = _bar if _shows_bars() else _log_lines
    with shown(description, total) as advance:
        yield advance


@contextmanager
def signs_of_life(description: str) -> Iterator[None]:
    """Write a line to a log file whenever over a minute passes without one, for work that no `progress` covers."""
    pace = Pace(None, time.monotonic())

    def break_silence() -> float:
        # Longer than a stage waits, so that a stage, which has more to say, comes first.
        patience = 1.1 * _SECONDS_BETWEEN_LINES
        if time.monotonic() - _last_said >= patience:
            say(f"{description}: {pace.described(time.monotonic())}")
        return _last_said + patience - time.monotonic()

    with nullcontext() if _shows_bars() else _repeating(break_silence):
        yield


def _shows_bars() -> bool:
    return _messages.is_terminal and not _messages.is_dumb_terminal


@contextmanager
def _log_lines(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Show progress as lines for a log file, and yield a function that advances it."""
    pace = Pace(total, time.monotonic())

    def report() -> float:
        say(f"{description}: {pace.described(time.monotonic())}")
        return _SECONDS_BETWEEN_LINES

    say(description)
    with _repeating(report):
        yield lambda amount: pace.advance(amount, time.monotonic())


@contextmanager
def _repeating(action: Callable[[], float]) -> Iterator[None]:
    """Call `action` after a minute, and again after the seconds that it returns.

    It has a thread of its own, since one step of the work may take many minutes.
    """
    ended = threading.Event()

    def repeat() -> None:
        wait = _SECONDS_BETWEEN_LINES
        with suppress(OSError):  # a log on a full disk is no reason for a traceback
            while not ended.wait(wait):
                wait = action()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


@contextmanager
def _bar(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Show progress as a bar, and yield a function that advances it."""
    with _bars_lock:
        task = _bars.add_task(description, total=total)
        _bars.start()
    try:
        yield lambda amount: _bars.advance(task, amount)
    finally:
        with _bars_lock:
            _bars.remove_task(task)
            if not _bars.tasks:
                _bars.stop()
