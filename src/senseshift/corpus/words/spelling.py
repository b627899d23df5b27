"""Counting old spellings as the standard ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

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

    def apply(self, index: Index, cache: Cache) -> Index:
        """Return the text with every variant counted as its standard. It is still quoted as it is written."""
        if not self.standards:
            return index
        respelled = self._lemmatised_anew(index, cache) if self.layout.layer == "lemma" else index
        respelled = renamed(respelled, self.standard, cache)
        return replace(index, **{part: getattr(respelled, part) for part in ("words", "counts", "tokens", "digest")})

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

    def _lemmatised_anew(self, index: Index, cache: Cache) -> Index:
        """Give each token that is written as a variant the lemma of its standard spelling, as Thiere gets Tier."""
        written = as_written(index, cache)
        standard_forms = {}
        for form in written.words:
            variant = self.layout.spell(form)
            if (standard := self.standard(variant)) != variant:
                # A lemmatiser tells a German noun by its capital.
                standard_forms[form] = standard[0].upper() + standard[1:] if form[0].isupper() else standard
        places = written.positions(list(standard_forms))
        if self._has_lemmatiser:
            lemmas = {form: self._lemma(standard_forms[form]) for form in places}
        else:
            places = {form: self._unlemmatised(index, form, at) for form, at in places.items()}
            usual = self._usual_lemmas(index, written, {self.layout.spell(one) for one in standard_forms.values()})
            standards = {form: self.layout.spell(standard_forms[form]) for form in places}
            lemmas = {form: usual.get(standard, standard) for form, standard in standards.items()}
        if not places:
            return index
        at = np.concatenate(list(places.values()))
        added = np.repeat(np.array([lemmas[form] for form in places], dtype=object), list(map(len, places.values())))
        order = np.argsort(at)
        return rewritten(index, at[order], at[order], added[order].tolist(), cache)

    def _unlemmatised(self, index: Index, form: str, places: np.ndarray) -> np.ndarray:
        """Return those places of a form at which the file's own lemma only repeats the form. Other lemmas stand."""
        return places[index.tokens[places] == index.frequencies.index.get_indexer([self.layout.spell(form)])[0]]

    def _usual_lemmas(self, index: Index, written: Index, forms: set[str]) -> dict[str, str]:
        """Return the lemma that the files most often give each of these forms."""
        places = written.positions([form for form in written.words if self.layout.spell(form) in forms])
        pairs = [(self.layout.spell(form), lemma) for form, at in places.items() for lemma in index.tokens[at].tolist()]
        counts = pd.Series(pairs, dtype=object).value_counts(ascending=True)
        return {form: index.words[lemma] for form, lemma in counts.index}
