"""The error that a user can fix, and helpers for its messages."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class InputError(Exception):
    """A bad file or setting. The message names the cause and the fix, and is shown without a traceback."""


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """Return a sentence that suggests the closest known name, with a leading space, or nothing if none is close."""
    close = get_close_matches(typed, list(known), n=1)
    return f" Did you mean {close[0]}?" if close else ""


def first_few(words: Sequence[str], limit: int = 8) -> str:
    """Join the first words of a list for a message, and count the rest, as in "a, b and 3 more"."""
    return ", ".join(words[:limit]) + (f" and {len(words) - limit} more" if len(words) > limit else "")
