"""Finds a saved model's words in strings and in files, by the same search that makes a concordance."""

import heapq
import tempfile
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import regex

from senseshift.cache import Cache
from senseshift.corpus.index import Index
from senseshift.corpus.selecting import index_periods
from senseshift.corpus.source import Quotation, Source, Written
from senseshift.corpus.words.likely import likely_forms, notes_on_likely
from senseshift.corpus.words.search import Search
from senseshift.corpus.words.spelling import Spelling
from senseshift.data.corpus.languages import tool_versions
from senseshift.data.corpus.sentences import Layout
from senseshift.data.corpus.tokenise import UNSPACED, on_one_line, word_spans
from senseshift.data.labels.found_by import FoundBy
from senseshift.data.labels.spans import Span, closed_up
from senseshift.data.labels.targets import Target
from senseshift.data.types import Sentence
from senseshift.errors import InputError
from senseshift.wsd.tagging.candidates import candidate_sentences
from senseshift.wsd.tagging.finder import Finder
from senseshift.wsd.tagging.strings import Strings, place_in_strings
from senseshift.wsd.tagging.ways import WordSettings, chosen_ways, without_lemmas

#: Of a model with a whole dictionary, only so many of the commonest words are checked for forms that were left out.
_CHECKED_WORDS = 1000
_UNSPACED = regex.compile(f"[{UNSPACED}]")


class _Pass(NamedTuple):
    """One reading of a text, and the words that are sought in it."""

    spelling: Spelling
    #: The words that are sought as a concordance would.
    targets: Sequence[Target] = ()
    #: Finds the words that are known only by the forms that training saw.
    finder: Finder | None = None


class ModelSearch:
    """Finds a model's words in new text, and keeps track of the forms that it probably missed.

    Args:
        finder: Knows all of the model's words, and the forms that training saw.
        remembered: How each word was found for training, as far as its table said.
        typed: The user's settings, which overrule that.
    """

    def __init__(
        self, finder: Finder, remembered: Mapping[str, FoundBy] | None = None, typed: WordSettings | None = None
    ) -> None:
        self.finder = finder
        self.typed = typed or WordSettings()
        #: How each word is found, unless it is known only by the forms that training saw.
        self.ways = chosen_ways(finder, remembered or {}, self.typed)
        # In a script without spaces, raw text that no splitter reads can only be searched letter by letter.
        self._unsplit = {
            word: way.target.forms for word, way in self.ways.items() if _UNSPACED.search(word) and way.language != "ja"
        }
        self._in_raw_text = finder.narrowed(self.ways.keys() - self._unsplit.keys(), self._unsplit)
        self._in_split_text = finder.narrowed(self.ways, {})
        self._likely: list[pd.DataFrame] = []
        self._targets: dict[str, Target] = {}
        self._notes: dict[str, None] = {}

    @property
    def notes(self) -> list[str]:
        """Sentences for the user on how words were found, and on likely forms, in all text that was searched."""
        if not self._likely:
            return list(self._notes)
        likely = pd.concat(self._likely).groupby(["target", "form"], sort=False, as_index=False)["uses"].sum()
        return [*self._notes, *notes_on_likely(likely, list(self._targets.values()), "targets")]

    @property
    def skipped(self) -> list[str]:
        """The forms that were passed over since the training text seldom labels them, the commonest first."""
        finders = dict.fromkeys(filter(None, (self._in_raw_text, self._in_split_text)))
        return [form for form, _ in sum((finder.skipped for finder in finders), Counter()).most_common()]

    def in_strings(
        self, texts: Sequence[str], lemmas: Sequence[str | None], with_notes: bool = True
    ) -> list[list[tuple[str, Span]]]:
        """Return the lemma and the span of each use in each NFC text, or only of the text's own lemma if it has one."""
        found: list[list[tuple[str, Span]]] = [[] for _ in texts]
        if not any(letter.isalnum() for text in texts for letter in text):
            return found
        with tempfile.TemporaryDirectory() as scratch:
            cache = Cache(Path(scratch))
            for one in self._passes(Layout("raw"), has_lemmas=False):
                if one.finder:
                    for own, text, lemma in zip(found, texts, lemmas, strict=True):
                        own += one.finder.find(text, lemma)
                    if with_notes:
                        [index] = index_periods([Strings("the input", texts, one.spelling.layout)], cache)
                        taken = ((lemma, span.word) for own in found for lemma, span in own)
                        self._note_unseen_forms(index, one, Counter(taken))
                    continue
                [index] = index_periods([Strings("the input", texts, one.spelling.layout)], cache)
                for word, places in self._search(index, one, cache, with_notes).places.items():
                    for start, end in places.tolist():
                        number, left, right = place_in_strings(index, start, end)
                        if lemmas[number] in (None, word):
                            found[number].append((word, Span(texts[number], left, right)))
        return [sorted(own, key=lambda use: use[1].start) for own in found]

    def lemmas_of(self, forms: Sequence[str]) -> list[str | None]:
        """Return the model's word that each of these written forms belongs to, or None where there is none."""
        unknown = [form for form in dict.fromkeys(forms) if self.ways and not self.finder.lemma_of(form)]
        found = self.in_strings(unknown, [None] * len(unknown), with_notes=False)
        lemmas = {span.text: lemma for uses in found for lemma, span in uses if span.word == span.text}
        return [self.finder.lemma_of(form) or lemmas.get(form) for form in forms]

    def in_corpus(
        self, read: Callable[[Layout], Index], layout: Layout, has_lemmas: bool, cache: Cache
    ) -> tuple[Index, Iterator[Quotation]]:
        """Index running text, and return that with a stream of the uses in it, in the order of the text.

        Args:
            read: Indexes the text in a given layout.
            layout: The files' format, encoding and column of lemmas.
            has_lemmas: Whether the files bring their own lemmas.
            cache: Where the indexes are kept. It must last until the uses are read.
        """
        streams = []
        for one in self._passes(layout, has_lemmas):
            index = read(one.spelling.layout)
            if one.finder:
                streams.append(self._by_seen_forms(index, one, one.finder))
            else:
                streams.append(_in_order(self._search(index, one, cache, with_notes=True).quotable()))
        return index, heapq.merge(*streams, key=lambda use: (use.document_row, use.line or 0))

    def _passes(self, layout: Layout, has_lemmas: bool) -> list[_Pass]:
        """Return a reading of the text for each group of words that were found alike. Mostly there is one."""
        groups = defaultdict(list)
        for word, way in self.ways.items():
            if not layout.is_running_text:
                way = replace(way, language=None)
            elif word in self._unsplit:
                if way.target.patterns or way.layer == "lemma":
                    self._notes[
                        f"Text that is not split into words is searched only for the known forms of {word}."
                    ] = None
                continue
            if way.layer == "lemma" and not (way.language or has_lemmas):
                way = self._without_lemmas(way)
            groups[way.reading].append(way)
        passes = []
        for (layer, lowercase, language), ways in groups.items():
            versions = tool_versions(language) if language else ()
            own = replace(layout, layer=layer, lowercase=lowercase, language=language, tool_versions=versions)
            then = ways[0].lemmatiser
            if versions and then and then != " ".join(versions) and not self.typed.language:
                self._notes[f"The lemmatiser had version {then} in training, and now has {' '.join(versions)}."] = None
            spellings = {own.spell(one): own.spell(other) for way in ways for one, other in way.spellings.items()}
            passes.append(_Pass(Spelling(own, spellings), [_spelt(way.target, own) for way in ways]))
        if finder := self._in_raw_text if layout.is_running_text else self._in_split_text:
            language = "ja" if finder.is_japanese and layout.is_running_text else None
            passes.append(_Pass(Spelling(replace(layout, lowercase=True, language=language)), finder=finder))
        return passes

    def _without_lemmas(self, way: FoundBy) -> FoundBy:
        """Turn to a word's written forms where the text has no lemmas, unless the user has asked for those."""
        advice = "To have raw text lemmatised, name its language, as in language=en."
        if self.typed.layer == "lemma":
            raise InputError(f"This text has no lemmas. {advice}")
        self._notes[
            f"Training found words by their lemmas. This text has none, so it is searched by forms. {advice}"
        ] = None
        return without_lemmas(way, self.finder)

    def _search(self, index: Index, one: _Pass, cache: Cache, with_notes: bool) -> Search:
        [standardised] = one.spelling.apply([index], cache)
        search = Search(standardised, one.targets, one.spelling, cache)
        if with_notes:
            self._note_likely(likely_forms([search.written], one.targets, search.forms(), "targets"), one.targets)
        return search

    def _by_seen_forms(self, index: Index, one: _Pass, finder: Finder) -> Iterator[Quotation]:
        """Yield the uses that a finder sees in an index's sentences, quoted and named as a concordance would."""
        taken: Counter[tuple[str, str]] = Counter()
        if not one.spelling.layout.is_running_text:
            index = replace(index, source=partial(_closed_up, index.source))
        forms = (form for lemma, own in finder.forms.items() for form in (lemma, *own))
        for sentence in candidate_sentences(index, one.spelling.layout, forms):
            first, last = index.bounds[sentence : sentence + 2].tolist()
            written = index.source(sentence)
            words = [index.words[token] for token in index.tokens[first:last].tolist()]
            pieces = on_one_line(Sentence.MARK.join(written.mended(words))).split(Sentence.MARK)
            found = finder.find("".join(pieces), has_lost_letters=one.spelling.layout.format == "tei")
            starts, ends = zip(*word_spans(pieces), strict=True) if found else ((), ())
            ids: Counter[str] = Counter()
            for lemma, span in found:
                # In a script without spaces, a use may be only a part of a token.
                start = min(bisect_right(ends, span.start), len(words) - 1)
                end = max(bisect_left(starts, span.end), start + 1)
                [use] = index.quote(lemma, np.array([[first + start, first + end]]))
                left = written.quote(words, start, end)[1] + span.start - starts[start]
                ids[use.id] += 1
                name = use.id if ids[use.id] == 1 else f"{use.id}#{ids[use.id]}"
                taken[lemma, span.word] += 1
                yield replace(use, id=name, start=left, end=left + len(span.word))
        self._note_unseen_forms(index, one, taken)

    def _note_unseen_forms(self, index: Index, one: _Pass, taken: Counter[tuple[str, str]]) -> None:
        """Keep the likely forms that training never saw, given how often each word was found in each form."""
        assert one.finder
        layout = one.spelling.layout
        spelt: Counter[tuple[str, str]] = Counter()
        for (word, form), count in taken.items():
            spelt[word, layout.spell(form)] += count
        words = list(one.finder.forms)
        if len(words) > _CHECKED_WORDS:
            words = [word for (word, _), _ in taken.most_common(_CHECKED_WORDS) if word in one.finder.forms]
        targets = [_spelt(Target(word, (word, *one.finder.forms[word])), layout) for word in dict.fromkeys(words)]
        likely = likely_forms([index], targets, spelt, "targets")
        self._note_likely(likely[likely["form"].map(self.finder.lemma_of).isna()], targets)

    def _note_likely(self, likely: pd.DataFrame, targets: Sequence[Target]) -> None:
        self._likely.append(likely)
        self._targets |= {target.name: target for target in targets}


def _closed_up(source: Source, sentence: int) -> Written:
    """Return a sentence without the spaces that a tagged file has between the words of a script that has none."""
    pieces, line = source(sentence)
    return Written(closed_up(Sentence.MARK.join(pieces)).split(Sentence.MARK), line)


def _in_order(index: Index) -> Iterator[Quotation]:
    """Yield the uses of the targets that were found in an index, in the order of the text."""
    places = [(start, end, word) for word, found in index.found.items() for start, end in found.places.tolist()]
    for start, end, word in sorted(places):
        yield from index.quote(word, np.array([[start, end]]))


def _spelt(target: Target, layout: Layout) -> Target:
    """Return a target with its forms in the case and the typography in which a text is read."""
    forms = dict.fromkeys(layout.spell(" ".join(form.split())) for form in target.forms)
    return replace(target, forms=tuple(forms), patterns=tuple(map(layout.spell, target.patterns)))
