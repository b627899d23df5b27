"""The way in which a saved model finds each of its words: as they were found for training, or as the user says."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import PositiveInt

from senseshift.data.corpus.sentences import FormatChoice, Layer, Layout
from senseshift.data.corpus.typography import plain_marks
from senseshift.data.labels.found_by import FOUND_BY, FoundBy
from senseshift.data.labels.selection import requested
from senseshift.data.labels.spellings import read_spellings
from senseshift.data.labels.targets import Target, is_claimed, name_of
from senseshift.data.labels.word_lists import read_word_list
from senseshift.data.types import Usage
from senseshift.errors import InputError, first_few
from senseshift.wsd.tagging.finder import Finder


@dataclass(frozen=True)
class WordSettings:
    """What the user says of the new text and its words. Each field means what the dataset's key of that name does."""

    targets: Path | list[str] | None = None
    layer: Layer | None = None
    language: str | None = None
    lowercase: bool | None = None
    spelling: Path | None = None
    format: FormatChoice = "auto"
    wrapped: bool | None = None
    lemma_column: PositiveInt | None = None


def remembered_ways(usages: Iterable[Usage]) -> dict[str, FoundBy]:
    """Return how each word was found, for the words whose examples say so.

    A word's examples may come from several searches, or have been added by hand. It then gets the forms of them all.
    """
    by_word: dict[str, list[Usage]] = defaultdict(list)
    for usage in usages:
        by_word[usage.lemma].append(usage)
    remembered = {}
    for word, own in by_word.items():
        cells = Counter(usage.metadata.get(FOUND_BY, "") for usage in own)
        ways = {cell: way for cell, _ in cells.most_common() if (way := FoundBy.parse(word, cell))}
        if not ways:
            continue
        usual = next(iter(ways.values()))
        alike = {cell: way for cell, way in ways.items() if way.reading == usual.reading}
        written = [use.text[use.start : use.end] for use in own if use.metadata.get(FOUND_BY) not in alike]
        forms = [form for way in alike.values() for form in way.target.forms]
        forms += map(Layout("raw", lowercase=usual.lowercase).spell, written)
        patterns = [pattern for way in alike.values() for pattern in way.target.patterns]
        as_written = bool(written) or any(way.target.as_written for way in alike.values())
        target = Target(word, tuple(dict.fromkeys(forms)), tuple(dict.fromkeys(patterns)), as_written)
        spellings = {variant: standard for way in alike.values() for variant, standard in way.spellings.items()}
        remembered[word] = replace(usual, target=target, spellings=spellings)
    return remembered


def chosen_ways(finder: Finder, remembered: Mapping[str, FoundBy], typed: WordSettings) -> dict[str, FoundBy]:
    """Return how to find each word, with the user's settings in place of what the model remembers.

    A word of which neither says anything is left out, and is found by the forms that training saw.
    """
    listed = _listed_targets(typed.targets, list(finder.forms))
    holds_for_all = any(value is not None for value in (typed.layer, typed.language, typed.lowercase, typed.spelling))
    ways = {}
    for word in finder.forms if holds_for_all else dict.fromkeys([*remembered, *listed]):
        way = remembered.get(word)
        if way is None:
            target = Target(word, tuple(_seen(word, finder)), as_written=True)
            way = FoundBy(target, language="ja" if finder.is_japanese else None)
        if typed.layer == "token" and way.layer == "lemma":
            way = without_lemmas(way, finder)
        way = replace(
            way,
            target=listed.get(word, way.target),
            layer=typed.layer or way.layer,
            language=typed.language or way.language,
            lowercase=way.lowercase if typed.lowercase is None else typed.lowercase,
        )
        if way.layer == "token" and way.language not in (None, "ja"):
            raise InputError(f"language={way.language} has no effect without layer=lemma. Add that.")
        ways[word] = way
    if typed.spelling:
        tables = {
            lowercase: read_spellings(typed.spelling, Layout("raw", lowercase=lowercase).spell)
            for lowercase in {way.lowercase for way in ways.values()}
        }
        return {word: replace(way, spellings=tables[way.lowercase]) for word, way in ways.items()}
    return ways


def without_lemmas(way: FoundBy, finder: Finder) -> FoundBy:
    """Return the nearest way to find a word in text that has no lemmas: by its listed forms and those seen."""
    forms = tuple(dict.fromkeys([*way.target.forms, *_seen(way.target.name, finder)]))
    language = "ja" if way.language == "ja" else None
    return replace(way, target=replace(way.target, forms=forms), layer="token", lowercase=True, language=language)


def _seen(word: str, finder: Finder) -> list[str]:
    """Return a word and the forms that training saw of it, except those that another word had more often."""
    return [form for form in dict.fromkeys([word, *finder.forms[word]]) if finder.lemma_of(form) == word]


def _listed_targets(typed: Path | list[str] | None, words: Sequence[str]) -> dict[str, Target]:
    """Return the typed targets by the model's word that each gives the forms of."""
    listed: dict[str, Target] = {}
    for text in read_word_list(typed) if isinstance(typed, Path) else requested(typed):
        name = name_of(text)
        claimed = [word for word in words if is_claimed(_folded(word), [_folded(text)])]
        named = [word for word in claimed if word == name] or [
            word for word in claimed if _folded(word) == _folded(name)
        ]
        if len(named or claimed) != 1:
            raise InputError(f"The target {text} must start with one of the model's words: {first_few(sorted(words))}.")
        [word] = named or claimed
        if word in listed:
            raise InputError(f"Two targets give the forms of {word}. Join them, as in zug|züge.")
        listed[word] = replace(Target.parse(text), name=word)
    return listed


def _folded(word: str) -> str:
    return plain_marks(word).lower()
