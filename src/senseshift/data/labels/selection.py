"""The last step of every WSD reader, which chooses the words and counts what is left out."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

from senseshift.data.io.text import nfc, plain_spaces
from senseshift.data.types import Usage, WsdDataset
from senseshift.errors import InputError, first_few

# These are reasons for which a dataset leaves examples out.
UNLABELLED = "no sense given"
NOT_REQUESTED = "word not in dataset.words"


def requested(words: Sequence[str] | None) -> list[str]:
    """Return the words that a user typed, trimmed, in NFC and each once. An empty list stands for all words."""
    return list(dict.fromkeys(nfc(plain_spaces(word).strip()) for word in words or ()))


def require_words(name: str, words: Sequence[str], lemmas: Iterable[str]) -> None:
    """Refuse a requested word that is not among the lemmas of the dataset `name`, and suggest close ones."""
    known = set(lemmas)
    for word in words:
        if word not in known:
            alike = sorted(lemma for lemma in known if lemma.casefold().startswith(word.casefold()))
            close = list(dict.fromkeys(alike + get_close_matches(word, known)))[:3]
            hint = f"Did you mean {' or '.join(close)}?" if close else f"Its words include {first_few(sorted(known))}."
            raise InputError(f"dataset.words: {name} has no labelled use of {word}. {hint}")


def wsd_dataset(
    name: str,
    usages: Sequence[Usage],
    words: Sequence[str] | None,
    min_examples: int,
    files: Iterable[Path],
    dropped: Mapping[str, int] | None = None,
    notes: Iterable[str] = (),
) -> WsdDataset:
    """Return a dataset of the labelled uses of the requested words that have at least `min_examples`.

    Without `words`, all words are requested. `dropped` counts, by reason, what the reader has already left out, and the
    uses that are left out here are added to it.
    """
    counts = Counter(usage.lemma for usage in usages if usage.senses)
    if not counts:
        raise InputError(f"{name} has no example with a sense. Check the file and its sense column or key.")
    wanted = requested(words)
    require_words(name, wanted, counts)
    chosen = set(wanted or counts)
    kept = []
    reasons = Counter(dropped)
    for usage in usages:
        if not usage.senses:
            reasons[UNLABELLED] += 1
        elif usage.lemma not in chosen:
            reasons[NOT_REQUESTED] += 1
        elif counts[usage.lemma] < min_examples:
            reasons[f"word has under {min_examples} examples"] += 1
        else:
            kept.append(usage)
    if not kept:
        most = max(counts[word] for word in chosen)
        raise InputError(
            f"No word of {name} has {min_examples} examples; the most is {most}. Lower dataset.min_examples."
        )
    if rare := [word for word in wanted if counts[word] < min_examples]:
        notes = [*notes, f"Requested, but left out for having under {min_examples} examples: {first_few(rare)}."]
    left_out = {reason: count for reason, count in reasons.items() if count > 0}
    return WsdDataset(name, tuple(kept), left_out, tuple(files), tuple(notes))
