"""The lemmas and parts of speech that each written form can stand for."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from senseshift.data.inventory import Inventory
from senseshift.data.types import Usage
from senseshift.wsd.tagging.finder import form_key, form_of
from senseshift.wsd.tagging.forms import dictionary_forms


class Entry(NamedTuple):
    """A lemma as one part of speech, such as the verb "see" or the noun "saw"."""

    lemma: str
    #: Empty if the senses have none.
    pos: str


class Lexicon:
    """Looks up the dictionary's entries that a use can belong to, with how often each had its form in training.

    Args:
        forms: The entries of each form, with their counts. A form that leaves no doubt need not be listed.
        inventory: The senses of all words.
    """

    def __init__(self, forms: Mapping[str, Mapping[Entry, int]], inventory: Inventory) -> None:
        self._forms = forms
        self._inventory = inventory

    @classmethod
    def of(cls, usages: Sequence[Usage], inventory: Inventory) -> "Lexicon":
        """Collect the forms of labelled uses, and those that the dictionary's words can have."""
        forms: dict[str, Counter[Entry]] = defaultdict(Counter)
        for form, lemma, pos in dictionary_forms(usages, inventory):
            forms[form_key(form)][Entry(lemma, pos)] = 0
        for use in usages:
            if entry := labelled_entry(use, inventory):
                forms[form_of(use)][entry] += 1
        doubtful = {
            form: entries
            for form, entries in forms.items()
            if len(entries) > 1 or len(_entries_of(next(iter(entries)).lemma, inventory)) > 1
        }
        return cls(doubtful, inventory)

    def entries(self, use: Usage) -> dict[Entry, int]:
        """Return the entries that a use's form can have, within what is known of its lemma and part of speech."""
        of_form = self._forms.get(form_of(use), {})
        of_lemma = _entries_of(use.lemma, self._inventory)
        possible = [entry for entry in of_form if use.is_lemma_guessed or entry.lemma == use.lemma]
        if use.pos:
            possible = [entry for entry in possible if entry.pos in (use.pos, "")]
            of_lemma = [Entry(use.lemma, use.pos)]
        return {entry: of_form.get(entry, 0) for entry in possible or of_lemma}

    def doubtful(self, labelled: Sequence[Usage], most_sentences: int) -> list[Usage]:
        """Return the uses whose form has several entries, as raw text would give them, from an even sample of texts."""
        by_text = defaultdict(list)
        for use in labelled:
            if len(self._forms.get(form_of(use), ())) > 1:
                by_text[use.text].append(replace(use, pos=None, is_lemma_guessed=True))
        step = math.ceil(len(by_text) / most_sentences) or 1
        return [use for text in sorted(by_text)[::step] for use in by_text[text]]

    def save(self, file: Path) -> None:
        """Write the forms as JSON."""
        stored = {form: [[*entry, count] for entry, count in own.items()] for form, own in self._forms.items()}
        file.write_text(json.dumps(stored, ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, file: Path, inventory: Inventory) -> "Lexicon":
        """Read what `save` wrote."""
        stored = json.loads(file.read_text(encoding="utf-8"))
        forms = {form: {Entry(lemma, pos): count for lemma, pos, count in own} for form, own in stored.items()}
        return cls(forms, inventory)


def labelled_entry(use: Usage, inventory: Inventory) -> Entry | None:
    """Return the entry that holds a labelled use's sense, or None if the inventory lacks that sense."""
    return next((Entry(use.lemma, sense.pos) for sense in inventory.of(use.lemma) if sense.name == use.senses[0]), None)


def _entries_of(lemma: str, inventory: Inventory) -> list[Entry]:
    return sorted({Entry(lemma, sense.pos) for sense in inventory.of(lemma)})
