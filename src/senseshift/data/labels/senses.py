"""Labels that may not mean what they say."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from senseshift.data.types import Usage
from senseshift.errors import InputError, first_few

#: What R, pandas and databases write for a missing value.
_MISSING = frozenset(("NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL"))
_DOUBTFUL = frozenset(("na", "null", "none", "?", "-"))


def check_senses(name: str, senses: Iterable[tuple[str, str]]) -> None:
    """Refuse pairs of a lemma and a sense that have two readings, either of which would change the results."""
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
    """Notes on what is read as written, but may be a slip. Raises as `check_senses` does."""
    senses = {(usage.lemma, sense) for usage in usages for sense in usage.senses}
    return checked_names(name, {usage.lemma for usage in usages}, senses)


def checked_names(name: str, lemmas: set[str], senses: set[tuple[str, str]]) -> list[str]:
    """The same, from the lemmas, and the pairs of a lemma and a sense."""
    check_senses(name, senses)
    return list(_doubts(lemmas, senses))


def _doubts(lemmas: set[str], senses: set[tuple[str, str]]) -> Iterator[str]:
    for kind, labels in (("lemmas", {("", lemma) for lemma in lemmas}), ("senses", senses)):
        if alike := _alike(labels, lambda label: unicodedata.normalize("NFKC", label).casefold().rstrip(".")):
            yield f"These {kind} differ only in case, width or a full stop, and count as different: {first_few(alike)}."
    if doubtful := sorted({sense for _, sense in senses if sense.lower() in _DOUBTFUL}):
        yield f"{first_few(doubtful)} counts as a sense. If it means that there is none, empty those cells."


def _alike(labels: set[tuple[str, str]], folded: Callable[[str], str]) -> list[str]:
    spellings = defaultdict(list)
    for group, label in sorted(labels):
        spellings[group, folded(label)].append(label)
    return [
        " / ".join(forms) + (f" of {group}" if group else "") for (group, _), forms in spellings.items() if forms[1:]
    ]
