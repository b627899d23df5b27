"""Counting old spellings as the standard ones."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from senseshift.cache import Cache
from senseshift.corpus.index import Index
from senseshift.corpus.rewriting import rewritten
from senseshift.corpus.words.written import as_written, renamed
from senseshift.data.corpus.languages import lemmatise
from senseshift.data.corpus.sentences import Layout
from senseshift.data.io.text import nfc
from senseshift.data.labels.targets import Target, matching


@dataclass(frozen=True)
class Spelling:
    """The standard spellings of a corpus's words, which hold for its written forms and for its lemmas."""

    #: How the corpus is read.
    layout: Layout
    #: The standard spelling of each variant, in the corpus's case.
    standards: Mapping[str, str] = field(default_factory=dict)

    def standard(self, word: str) -> str:
        """Return a word's standard spelling. Where case is kept, a row for thier also turns Thier into Tier."""
        if word in self.standards:
            return self.standards[word]
        if word[:1].isupper() and (standard := self.standards.get(word[0].lower() + word[1:])):
            return standard[0].upper() + standard[1:]
        return word

    def apply(self, indexes: Sequence[Index], cache: Cache) -> list[Index]:
        """Return a corpus's periods with every variant counted as its standard. They are still quoted as written."""
        if not self.standards:
            return list(indexes)
        has_lemmas = self.layout.layer == "lemma"
        usual = self._usual_lemmas(indexes, cache) if has_lemmas and not self._has_lemmatiser else {}
        lemmatised = [self._lemmatised_anew(index, usual, cache) if has_lemmas else index for index in indexes]
        return [renamed(index, self.standard, cache) for index in lemmatised]

    def bearing_on(self, target: Target) -> dict[str, str]:
        """Return those of the spellings that may decide whether a word is a use of the target."""
        parts = {
            part for form in (*target.forms, *target.patterns) for part in (form, *form.replace("'", "' ").split())
        }
        variants = set()
        for part in parts:
            for word in matching(part, self._variants) if "*" in part else (part, part.lower(), self.standard(part)):
                variants |= self._variants.get(word, set())
        return {variant: self.standards[variant] for variant in sorted(variants)}

    @cached_property
    def _variants(self) -> dict[str, set[str]]:
        """The variants by each word that they may stand for: themselves, their standard, and its lemmas."""
        variants: dict[str, set[str]] = {}
        for variant, standard in self.standards.items():
            words = {variant, standard, standard.capitalize()}
            if self._has_lemmatiser:
                words |= {self.standard(self._lemma(word)) for word in (standard, standard.capitalize())}
            for word in words:
                variants.setdefault(word, set()).add(variant)
        return variants

    @property
    def _has_lemmatiser(self) -> bool:
        """Whether single words can be lemmatised, as they cannot where lemmas come with the files or from MeCab."""
        return self.layout.layer == "lemma" and self.layout.language not in (None, "ja")

    def _lemma(self, form: str) -> str:
        return self.layout.spell(nfc(lemmatise(form, self.layout.language or "")))

    def _lemmatised_anew(self, index: Index, usual: Mapping[str, str], cache: Cache) -> Index:
        """Give each token that is written as a variant the lemma of its standard spelling, as Thiere gets Tier.

        Without a lemmatiser, that is the standard's `usual` lemma.
        """
        written = as_written(index, cache)
        variants = [form for form in written.words if self.standard(spelt := self.layout.spell(form)) != spelt]
        lemmas: dict[int, str] = {}
        for form, places in written.positions(variants).items():
            variant = self.layout.spell(form)
            standard = self.standard(variant)
            if self._has_lemmatiser:
                # A lemmatiser tells a German noun by its capital.
                lemma = self._lemma(standard[0].upper() + standard[1:] if form[0].isupper() else standard)
            else:
                lemma = usual.get(standard, standard)
                # Where a file's lemma is more than the form repeated, its tagger knew the word.
                places = places[index.tokens[places] == index.frequencies.index.get_indexer([variant])[0]]
            lemmas |= dict.fromkeys(places.tolist(), lemma)
        at = np.array(sorted(lemmas))
        return rewritten(index, at, at, [lemmas[place] for place in sorted(lemmas)], cache) if lemmas else index

    def _usual_lemmas(self, indexes: Sequence[Index], cache: Cache) -> dict[str, str]:
        """Return the lemma that the files most often give each standard spelling, in whichever period it is used."""
        standards = {form for standard in self.standards.values() for form in (standard, standard.capitalize())}
        counts: Counter[tuple[str, str]] = Counter()
        for index in indexes:
            written = renamed(as_written(index, cache), self.layout.spell, cache)
            for form, places in written.positions(sorted(standards)).items():
                counts.update((form, index.words[lemma]) for lemma in index.tokens[places].tolist())
        return dict(pair for pair, _ in reversed(counts.most_common()))
