"""Checks for sense labels that may not mean what they say, such as NA."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from senseshift.data.types import Usage
from senseshift.errors import InputError, first_few

#: What R, pandas and databases write for a missing value.
_MISSING = frozenset(("NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL"))
_DOUBTFUL = frozenset(("na", "null", "none", "?", "-"))


def check_senses(name: str, senses: Iterable[tuple[str, str]]) -> None:
    """Refuse a sense that may be a missing value, such as NA, and a word's senses that differ only in case.

    `senses` has pairs of a lemma and a sense, and `name` names the data in the error.
    """
    pairs = set(senses)
    if missing := sorted(pair for pair in pairs if pair[1] in _MISSING):
        lemma, sense = missing[0]
        raise InputError(
            f"{name} gives {lemma} the sense {sense}, which programs such as R write for a missing label. If it is "
            'missing, empty those cells (in R, write the table with na = ""). If it is a sense, rename it.'
        )
    if alike := _alike(pairs, str.casefold):
        raise InputError(
            f"{name} has senses that differ only in case: {first_few(alike)}. If they are one sense, spell them "
            "alike. If they are two, rename one."
        )


def checked_labels(name: str, usages: Sequence[Usage]) -> list[str]:
    """Return notes on the uses' lemmas and senses that are read as written, but may be slips.

    Labels that `check_senses` refuses raise its error.
    """
    senses = {(usage.lemma, sense) for usage in usages for sense in usage.senses}
    return checked_names(name, {usage.lemma for usage in usages}, senses)


def checked_names(name: str, lemmas: set[str], senses: set[tuple[str, str]]) -> list[str]:
    """Return notes on the lemmas, and the pairs of a lemma and a sense, that may be slips.

    Labels that `check_senses` refuses raise its error.
    """
    check_senses(name, senses)
    return list(_doubts(lemmas, senses))


def _doubts(lemmas: set[str], senses: set[tuple[str, str]]) -> Iterator[str]:
    for kind, labels in (("lemmas", {("", lemma) for lemma in lemmas}), ("senses", senses)):
        if alike := _alike(labels, lambda label: unicodedata.normalize("NFKC", label).casefold().rstrip(".")):
            yield f"These {kind} differ only in case, width or a full stop, and count as different: {first_few(alike)}."
    if doubtful := sorted({sense for _, sense in senses if sense.lower() in _DOUBTFUL}):
        yield f"{first_few(doubtful)} counts as a sense. If it means that there is none, empty those cells."


def _alike(labels: set[tuple[str, str]], folded: Callable[[str], str]) -> list[str]:
    """Describe each set of labels of one group that `folded` makes equal, as in "River / river of bank"."""
    spellings = defaultdict(list)
    for group, label in sorted(labels):
        spellings[group, folded(label)].append(label)
    return [
        " / ".join(forms) + (f" of {group}" if group else "") for (group, _), forms in spellings.items() if forms[1:]
    ]
