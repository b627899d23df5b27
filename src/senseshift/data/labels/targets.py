"""A target as people type it: one word, its forms as in zug|züge, or a pattern such as toll*."""

from collections.abc import Container, Iterable
from dataclasses import dataclass

import regex

from senseshift.errors import InputError


@dataclass(frozen=True)
class Target:
    """A word that is asked about, with the forms that count as it."""

    #: What tables and pages call it.
    name: str
    #: The words and phrases that are sought letter for letter.
    forms: tuple[str, ...]
    #: The words and phrases in which `*` stands for any letters.
    patterns: tuple[str, ...] = ()
    #: Whether a corpus of lemmas is also searched for `forms` as they are written. That is so for a list of forms.
    as_written: bool = False

    @classmethod
    def parse(cls, typed: str, words: Container[str] = ()) -> "Target":
        """Read a typed target. In the corpus's own `words`, | and * are letters like any other."""
        if typed in words:
            return cls(typed, (typed,))
        parts = [part.strip() for part in typed.split("|")]
        if not all(parts):
            raise InputError(f"The target {typed!r} has an empty form. Give a word, or its forms as in 'zug|züge'.")
        patterns = [part for part in parts if "*" in part and part not in words]
        if any(not pattern.strip("* ") for pattern in patterns):
            raise InputError(f"The target {typed} matches every word. Put letters beside its *, as in toll*.")
        forms = [part for part in parts if part not in patterns]
        return cls(parts[0], tuple(dict.fromkeys(forms)), tuple(dict.fromkeys(patterns)), len(parts) > 1)

    def typed_with(self, more: Iterable[str]) -> str:
        """Return what a user would type for this target with further forms."""
        # A model's word may have a capital that its forms have lost.
        first = self.name.lower() if self.name not in self.forms and self.name.lower() in self.forms else self.name
        own = dict.fromkeys([first, *self.forms, *self.patterns])
        # Only a list is sought as it is written, so a word that is wanted so is listed beside itself.
        return "|".join([*own, *([form for form in more if form not in own] or [first])])


def name_of(typed: str) -> str:
    """Return the name of a typed target, which is its first form."""
    return typed.partition("|")[0].strip() or typed


def matching(pattern: str, words: Iterable[str]) -> list[str]:
    """Return the words that a pattern matches. Its `*` stands for any letters or digits, or for none."""
    if "*" not in pattern:
        return [word for word in words if word == pattern]
    first, *middle, last = map(regex.escape, pattern.split("*"))
    # The earliest place of each middle part is as good as any, and trying others would take exponential time.
    compiled = regex.compile(first + "".join(rf"(?>\w*?{part})" for part in middle) + rf"\w*{last}")
    # This spares the slower expression all but a few words.
    longest = max(pattern.split("*"), key=len)
    return [word for word in words if longest in word and compiled.fullmatch(word)]


def is_claimed(word: str, targets: Iterable[str]) -> bool:
    """Tell whether a word is one of the typed targets, or a form of one."""
    return any(word == typed or any(matching(form.strip(), [word]) for form in typed.split("|")) for typed in targets)
